package io.asyncio.benchmark;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;

import io.asyncio.Asyncio;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Prints the bytes of heap that each of a million sleeping tasks takes, its timer included. */
final class SuspendedTasks {
    private static final int TASKS = 1_000_000;

    private SuspendedTasks() {}

    public static void main(String[] args) throws Exception {
        Asyncio.run(() -> {
            long before = liveHeap();
            for (int i = 0; i < TASKS; i++) {
                createTask(() -> sleep(Duration.ofHours(1)));
            }
            sleep(Duration.ZERO);
            System.out.println((liveHeap() - before) / TASKS);
        });
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
