package io.asyncio;

import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The future that a sleeping task awaits. */
final class Sleep extends Future<@Nullable Void> {
    private Sleep(EventLoop loop) {
        super(loop);
    }

    static void sleep(Task<?> task, Duration delay) {
        Sleep sleep = new Sleep(task.loop);
        Scheduler scheduler = task.loop.scheduler();
        Timer alarm = new Timer(Clock.plus(scheduler.now(), delay)) {
            @Override
            protected void run() {
                sleep.succeed(null);
            }
        };
        scheduler.schedule(alarm);
        try {
            task.suspend(sleep);
        } finally {
            scheduler.cancel(alarm);
        }
        sleep.resultNow();
    }

    @Override
    String subject() {
        return "sleep";
    }
}
