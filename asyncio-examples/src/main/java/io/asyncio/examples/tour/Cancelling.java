package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.asyncio.Task;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** A cancellation is thrown where the task waits. A timeout is a cancellation that ends at its own block. */
final class Cancelling {
    private Cancelling() {}

    static void run() {
        Task<?> task = createTask(() -> download("a"));
        sleep(ofMillis(20));
        task.cancel();
        waitAll(List.of(task));
        System.out.println("cancelled: " + task.isCancelled());

        try {
            withTimeout(ofMillis(20), () -> download("b"));
        } catch (TimeoutException e) {
            System.out.println("timed out");
        }
    }

    private static void download(String name) {
        try {
            sleep(ofHours(1));
        } finally {
            System.out.println("cleaning up " + name);
        }
    }
}
