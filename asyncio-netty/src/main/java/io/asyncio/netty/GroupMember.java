package io.asyncio.netty;

import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.internal.runtime.ExitGuard;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Log;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One loop of a group, with the thread that stands in for the caller of {@code Asyncio.run}. */
final class GroupMember {
    private final NettyLoop loop;
    private final Future<@Nullable Void> end;
    private final Thread caller;

    /** Returns once the loop is running, so that a change from the wrong thread is refused from the start. */
    GroupMember(NettyLoop loop) {
        this.loop = loop;
        this.end = loop.createFuture();
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        caller = new Thread(() -> run(loop, end, running), "asyncio-runner-of-" + loop);
        caller.start();
        running.join();
    }

    private static void run(NettyLoop loop, Future<@Nullable Void> end, CompletableFuture<Boolean> running) {
        try (ExitGuard guard = ExitGuard.open();
                Runner runner = new Runner(() -> loop)) {
            runner.run(() -> {
                running.complete(true);
                end.await();
            });
        } catch (InterruptedException exiting) {
            // SIGINT or SIGTERM, and the runner has cleaned up.
        } catch (Throwable failure) {
            Log.error(loop + " of a NettyLoopGroup has stopped", failure);
        } finally {
            running.complete(false);
        }
    }

    NettyLoop loop() {
        return loop;
    }

    void askToEnd() {
        loop.io.scheduler().submit(Job.of(() -> end.trySetResult(null)));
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
