package io.asyncio;

import io.asyncio.internal.os.Pools;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads behind a loop's {@code toThread}, made at the first use. */
final class DefaultExecutor {
    private static final int THREADS = Math.min(32, Runtime.getRuntime().availableProcessors() + 4);

    private final EventLoop loop;
    private @Nullable ExecutorService executor;
    private boolean own;
    private boolean shutDown;

    DefaultExecutor(EventLoop loop) {
        this.loop = loop;
    }

    ExecutorService get() {
        if (shutDown) {
            throw new IllegalStateException("The default executor of " + loop + " was shut down;"
                    + " pass an executor of your own to runInExecutor");
        }
        if (executor == null) {
            executor = Pools.upTo(THREADS, "asyncio-worker");
            own = true;
        }
        return executor;
    }

    void set(ExecutorService replacement) {
        if (own && executor != null) {
            executor.shutdown();
        }
        executor = replacement;
        own = false;
    }

    /** The future tells whether the work ended in time. */
    Future<Boolean> shutDown(Duration timeout) {
        close();
        ExecutorService stopping = executor;
        if (stopping == null || stopping.isTerminated()) {
            Future<Boolean> done = loop.createFuture();
            done.setResult(true);
            return done;
        }
        ExecutorService waiter = Pools.upTo(1, "asyncio-executor-shutdown");
        try {
            long nanos = TimeUnit.NANOSECONDS.convert(timeout);
            return loop.runInExecutor(waiter, () -> stopping.awaitTermination(nanos, TimeUnit.NANOSECONDS));
        } finally {
            waiter.shutdown();
        }
    }

    void close() {
        shutDown = true;
        if (executor != null) {
            executor.shutdown();
        }
    }
}
