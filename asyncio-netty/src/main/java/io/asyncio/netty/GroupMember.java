package io.asyncio.netty;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.os.Workers;
import io.asyncio.internal.scheduler.Job;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One loop of a group, with the thread that stands in for the caller of {@code Asyncio.run}. */
final class GroupMember {
    private static final long LOOK_AGAIN_MILLIS = 20;

    private final NettyLoop loop;
    private final Future<@Nullable Void> end;
    private final Thread caller;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    /** Returns once the loop is running, so that a change from the wrong thread is refused from the start. */
    GroupMember(NettyLoop loop, Consumer<Throwable> whenDead) {
        this.loop = loop;
        this.end = loop.createFuture();
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        caller = Pools.newThread("asyncio-runner-of-" + loop, () -> run(running, whenDead));
        caller.setDaemon(Thread.currentThread().isDaemon());
        caller.start();
        running.join();
    }

    private void run(CompletableFuture<Boolean> running, Consumer<Throwable> whenDead) {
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
            ended.complete(true);
        }
    }

    NettyLoop loop() {
        return loop;
    }

    void askToEnd() {
        loop.backend.scheduler().submit(Job.of(() -> end.trySetResult(null)));
    }

    /** Suspends until the loop has ended. */
    void awaitEndInTask() {
        Asyncio.wrapFuture(ended.copy()).join();
    }

    /** An interrupt is passed on, which hurries the loop's clean-up, and is kept for the caller. */
    void awaitEnd() {
        boolean interrupted = false;
        // A worker that its own loop is waiting for must not wait in turn.
        while (caller.isAlive() && !Workers.isCallerAwaited()) {
            try {
                caller.join(LOOK_AGAIN_MILLIS);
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
