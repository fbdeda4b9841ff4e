package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.Job;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The future of work on another thread. */
final class Work<T extends @Nullable Object> extends Future<T> {
    /** The context class loader that it asks for. A user's own executor keeps its own. */
    private final @Nullable ClassLoader loader;

    /** Made beforehand, so that the outcome arrives even if the work has used up the heap. */
    private final Job delivery = Job.repeatable(this::deliver);

    /** An executor that is short of memory can queue work and still throw. */
    private boolean counted;

    private @Nullable T result;
    private @Nullable Throwable failure;

    private Work(EventLoop loop, Executor executor) {
        super(loop);
        loader = loop.defaultExecutor.isOwn(executor) ? Thread.currentThread().getContextClassLoader() : null;
    }

    /** As {@link #start}, and cancelling the future interrupts {@code body} if that is running. */
    static <T extends @Nullable Object> Future<T> startInterruptible(
            EventLoop loop, Executor executor, Callable<T> body) {
        // The JDK's own makes sure that the interrupt lands before the work's run returns.
        FutureTask<T> interruptible = new FutureTask<>(body);
        Future<T> work = start(loop, executor, () -> {
            interruptible.run();
            try {
                return interruptible.get();
            } catch (ExecutionException wrapped) {
                throw Failures.rethrow(requireNonNull(wrapped.getCause()));
            } finally {
                Thread.interrupted();
            }
        });
        work.addWaiter(Waiter.running(null, () -> interruptible.cancel(true)));
        return work;
    }

    static <T extends @Nullable Object> Future<T> start(EventLoop loop, Executor executor, Callable<T> body) {
        Work<T> work = new Work<>(loop, executor);
        executor.execute(() -> work.perform(body));
        loop.scheduler().countExecutorJobs(1);
        work.counted = true;
        return work;
    }

    private void perform(Callable<T> body) {
        try {
            result = isDone() ? null : loop.defaultExecutor.workers.call(body, loader);
        } catch (Throwable thrown) {
            failure = thrown;
        }
        loop.scheduler().submit(delivery);
    }

    @SuppressWarnings("NullAway") // With no failure, the result is the work's own.
    private void deliver() {
        if (failure != null) {
            fail(failure);
        } else {
            succeed(result);
        }
        loop.scheduler().countExecutorJobs(counted ? -1 : 0);
    }

    @Override
    String subject() {
        return "Work on another thread";
    }
}
