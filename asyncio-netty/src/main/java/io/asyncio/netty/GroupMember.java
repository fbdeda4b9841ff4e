package io.asyncio.netty;

import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.scheduler.Job;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One loop of a group, with the thread that stands in for the caller of {@code Asyncio.run}. */
final class GroupMember {
    private final NettyLoop loop;
    private final Future<@Nullable Void> end;
    private final Thread caller;

    /** Returns once the loop is running, so that a change from the wrong thread is refused from the start. */
    GroupMember(NettyLoop loop, Consumer<Throwable> whenDead) {
        this.loop = loop;
        this.end = loop.createFuture();
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        caller = new Thread(() -> run(loop, end, running, whenDead), "asyncio-runner-of-" + loop);
        caller.start();
        running.join();
    }

    private static void run(
            NettyLoop loop,
            Future<@Nullable Void> end,
            CompletableFuture<Boolean> running,
            Consumer<Throwable> whenDead) {
        try (ExitGuard guard = ExitGuard.open();
                Runner runner = new Runner(() -> loop)) {
            try {
                runner.run(() -> {
                    running.complete(true);
                    end.await();
                });
            } catch (InterruptedException exiting) {
                // SIGINT or SIGTERM, and the runner cleans up.
            } catch (Throwable failure) {
                // Before the clean-up, which may take long, or fail too.
                whenDead.accept(failure);
            }
        } catch (Throwable failure) {
            whenDead.accept(failure);
        } finally {
            running.complete(false);
        }
    }

    NettyLoop loop() {
        return loop;
    }

    void askToEnd() {
        loop.backend.scheduler().submit(Job.of(() -> end.trySetResult(null)));
    }

    /** An interrupt is passed on, which hurries the loop's clean-up, and is kept for the caller. */
    void awaitEnd() {
        boolean interrupted = false;
        while (caller.isAlive()) {
            try {
                caller.join();
            } catch (InterruptedException e) {
                interrupted = true;
                caller.interrupt();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
