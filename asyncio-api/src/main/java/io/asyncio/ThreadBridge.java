package io.asyncio;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries outcomes and cancellations between a loop's futures and other threads. */
final class ThreadBridge {
    private ThreadBridge() {}

    static <T extends @Nullable Object> Future<T> runIn(EventLoop loop, Executor executor, Callable<T> work) {
        Scheduler scheduler = loop.scheduler();
        Future<T> future = new Future<>(loop) {
            @Override
            String subject() {
                return "Work on another thread";
            }
        };
        executor.execute(() -> {
            Runnable outcome = future.isDone() ? () -> {} : call(work, future);
            scheduler.submit(Job.of(() -> {
                scheduler.countExecutorJobs(-1);
                outcome.run();
            }));
        });
        scheduler.countExecutorJobs(1);
        return future;
    }

    /** Does the work, and returns what the loop must do with its outcome. */
    private static <T extends @Nullable Object> Runnable call(Callable<T> work, Future<T> future) {
        try {
            T result = work.call();
            return () -> future.succeed(result);
        } catch (Throwable failure) {
            return () -> future.fail(failure);
        }
    }

    static <T extends @Nullable Object> Future<T> wrap(EventLoop loop, CompletionStage<T> stage) {
        Scheduler scheduler = loop.scheduler();
        scheduler.checkThread("wrapFuture");
        if (stage instanceof Operation<T> operation) {
            return new OperationFuture<>(loop, operation);
        }
        Future<T> future = loop.createFuture();
        if (stage instanceof java.util.concurrent.Future<?> cancellable) {
            future.addWaiter(Waiter.running(null, () -> {
                if (future.isCancelled()) {
                    cancel(cancellable);
                }
            }));
        }
        Thread caller = Thread.currentThread();
        stage.whenComplete((result, failure) -> {
            Runnable settle = () -> settle(future, result, failure);
            if (scheduler.isHeldHere() || (Thread.currentThread() == caller && scheduler.isUsableHere())) {
                settle.run();
            } else {
                scheduler.submit(Job.of(settle));
            }
        });
        return future;
    }

    private static void cancel(java.util.concurrent.Future<?> future) {
        try {
            // CompletableFuture ignores the flag; the JDK's HTTP client needs it in order to stop.
            future.cancel(true);
        } catch (UnsupportedOperationException minimalStage) {
            // Such a stage cannot be cancelled, so it runs on.
        }
    }

    private static <T extends @Nullable Object> void settle(Future<T> future, T result, @Nullable Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause == null) {
            future.succeed(result);
        } else if (cause instanceof CancellationException) {
            future.markCancelled(null);
        } else {
            future.fail(cause);
        }
    }

    /** Mirrors {@code future}. May be called from any thread. */
    static <T extends @Nullable Object> CompletableFuture<T> export(Future<T> future) {
        Scheduler scheduler = future.loop.scheduler();
        Export<T> export = new Export<>(future.loop, () -> future);
        if (future.isDone() || scheduler.isHeldHere() || !scheduler.submit(export)) {
            export.run();
        }
        return export.view;
    }

    /** Mirrors the future that {@code source} gives in a later pass. A closed loop refuses. Thread-safe. */
    static <T extends @Nullable Object> CompletableFuture<T> exportLater(EventLoop loop, Supplier<Future<T>> source) {
        Export<T> export = new Export<>(loop, source);
        if (!loop.scheduler().submit(export)) {
            throw loop.scheduler().closedError();
        }
        return export.view;
    }

    private static final class Export<T extends @Nullable Object> extends Job {
        final CompletableFuture<T> view = new CompletableFuture<>();
        private final EventLoop loop;
        private final Supplier<Future<T>> source;

        Export(EventLoop loop, Supplier<Future<T>> source) {
            this.loop = loop;
            this.source = source;
        }

        @Override
        protected void run() {
            Future<T> future;
            try {
                future = source.get();
            } catch (RuntimeException loopClosed) {
                view.cancel(false);
                return;
            }
            Runnable mirror = () -> mirror(future);
            if (future.isDone() || loop.isClosed()) {
                mirror.run();
                return;
            }
            loop.scheduler().resources().atClose(mirror);
            future.addWaiter(Waiter.running(null, () -> {
                loop.scheduler().resources().cancelAtClose(mirror);
                mirror.run();
            }));
            view.whenComplete((result, failure) -> {
                if (view.isCancelled() && !future.isDone()) {
                    loop.scheduler().submit(Job.of(future::cancel));
                }
            });
        }

        @Override
        protected void dropped() {
            run();
        }

        private void mirror(Future<T> future) {
            // If the view was cancelled, nobody will see the failure there: leave it to be reported.
            Throwable failure = view.isDone() ? null : future.retrieveFailure();
            if (future.hasResult()) {
                view.complete(future.value());
            } else if (failure != null && !(failure instanceof CancelledError)) {
                view.completeExceptionally(failure);
            } else {
                view.cancel(false);
            }
        }
    }
}
