package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static java.time.Duration.ofMillis;

import io.asyncio.Action;
import io.asyncio.Task;

/** Which calls let another task run. */
final class Yielding {
    private Yielding() {}

    static void run() throws Exception {
        show("calling a method", () -> answer());
        show("awaiting a future", () -> await(createTask(() -> answer())));
        show("Thread.sleep", () -> Thread.sleep(50));
        show("sleep", () -> sleep(ofMillis(50)));
        show("toThread", () -> toThread(() -> Thread.sleep(50)));
    }

    private static int answer() {
        return 42;
    }

    private static void show(String name, Action step) throws Exception {
        Task<?> other = createTask(() -> {});
        step.run();
        System.out.println(name + (other.isDone() ? " let the other task run" : " held the other task up"));
        await(other);
    }
}
