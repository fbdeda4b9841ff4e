package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Future;
import io.asyncio.Handle;
import java.time.Duration;

/** {@code sleep} is no more than a future and a timer. */
final class HandMadeSleep {
    private HandMadeSleep() {}

    static void run() throws Exception {
        System.out.println("going to sleep");
        System.out.println(sleep(Duration.ofMillis(200), "awake"));
    }

    private static String sleep(Duration delay, String result) throws Exception {
        Future<String> alarm = getRunningLoop().createFuture();
        Handle timer = getRunningLoop().callLater(delay, () -> alarm.trySetResult(result));
        try {
            return await(alarm);
        } finally {
            timer.cancel(); // In case the task was cancelled first.
        }
    }
}
