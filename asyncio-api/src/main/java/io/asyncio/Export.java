package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Mirrors a loop's future in a {@link CompletableFuture}, for other threads. Cancelling either cancels the other. */
final class Export<T extends @Nullable Object> extends Job {
    private final CompletableFuture<T> view = new CompletableFuture<>();
    private final EventLoop loop;
    private final Supplier<Future<T>> source;
    private final Runnable mirror = this::mirror;
    private @Nullable Future<T> future;

    private Export(EventLoop loop, Supplier<Future<T>> source) {
        this.loop = loop;
        this.source = source;
    }

    /** May be called from any thread. */
    static <T extends @Nullable Object> CompletableFuture<T> of(Future<T> future) {
        Scheduler scheduler = future.loop.scheduler();
        Export<T> export = new Export<>(future.loop, () -> future);
        if (future.isDone() || scheduler.isHeldHere() || !scheduler.submit(export)) {
            export.run();
        }
        return export.view;
    }

    /** Mirrors the future that {@code source} gives in a later pass. A closed loop refuses. Thread-safe. */
    static <T extends @Nullable Object> CompletableFuture<T> later(EventLoop loop, Supplier<Future<T>> source) {
        Export<T> export = new Export<>(loop, source);
        if (!loop.scheduler().submit(export)) {
            throw loop.scheduler().closedError();
        }
        return export.view;
    }

    @Override
    protected void run() {
        try {
            future = future != null ? future : source.get();
        } catch (RuntimeException loopClosed) {
            view.cancel(false);
            return;
        }
        Future<T> followed = future;
        if (followed.isDone() || loop.isClosed()) {
            mirror();
            return;
        }
        loop.scheduler().resources().atClose(mirror);
        view.whenComplete((result, failure) -> {
            if (view.isCancelled() && !followed.isDone()) {
                loop.scheduler().submit(Job.of(followed::cancel));
            }
        });
        followed.addWaiter(new Waiter() {
            @Override
            protected void run() {
                mirror();
                loop.scheduler().resources().cancelAtClose(mirror);
            }

            @Override
            protected boolean isRepeatable() {
                return true;
            }
        });
    }

    @Override
    protected boolean isRepeatable() {
        return true;
    }

    @Override
    protected void dropped() {
        Shortage.outlast(this::run);
    }

    private void mirror() {
        Future<T> done = requireNonNull(future);
        // If the view was cancelled, nobody will see the failure there: leave it to be reported.
        Throwable failure = view.isDone() ? null : done.retrieveFailure();
        if (done.hasResult()) {
            view.complete(done.value());
        } else if (failure != null && !(failure instanceof CancelledError)) {
            view.completeExceptionally(Failures.leadWithUser(failure));
        } else {
            view.cancel(false);
        }
    }
}
