package io.asyncio;

import io.asyncio.internal.scheduler.Job;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The future of work on another thread. */
final class Work<T extends @Nullable Object> extends Future<T> {
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    /** Made beforehand, so that the outcome arrives even if the work has used up the heap. */
    private final Job delivery = Job.repeatable(this::deliver);

    /** An executor that is short of memory can queue work and still throw. */
    private boolean counted;

    private @Nullable T result;
    private @Nullable Throwable failure;

    private Work(EventLoop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Future<T> start(EventLoop loop, Executor executor, Callable<T> body) {
        Work<T> work = new Work<>(loop);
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
