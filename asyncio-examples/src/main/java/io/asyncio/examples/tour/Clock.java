package io.asyncio.examples.tour;

import static java.time.Duration.ofMillis;

import io.asyncio.EventLoop;
import io.asyncio.Handle;

/** A callback that schedules itself again, and in the end stops the loop. */
final class Clock {
    private Clock() {}

    static void run(EventLoop loop) throws InterruptedException {
        loop.callSoon(() -> tick(loop, 1));
        Handle alarm = loop.callLater(ofMillis(150), () -> System.out.println("alarm"));
        alarm.cancel();
        loop.runForever();
        System.out.println("stopped; the alarm was cancelled: " + alarm.isCancelled());
    }

    private static void tick(EventLoop loop, int count) {
        System.out.println("tick " + count);
        if (count < 3) {
            loop.callLater(ofMillis(100), () -> tick(loop, count + 1));
        } else {
            loop.stop();
        }
    }
}
