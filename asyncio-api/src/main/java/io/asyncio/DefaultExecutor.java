package io.asyncio;

import io.asyncio.internal.os.Pools;
import io.asyncio.internal.os.Workers;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The threads behind a loop's {@code toThread}, made at the first use. */
final class DefaultExecutor {
    private static final int THREADS = Math.min(32, Runtime.getRuntime().availableProcessors() + 4);

    private static final String WAITER = "asyncio-executor-shutdown";

    final Workers workers = new Workers();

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

    @SuppressWarnings("ReferenceEquality")
    boolean isOwn(Executor given) {
        return own && given == executor;
    }

    void set(ExecutorService replacement) {
        if (own && executor != null) {
            executor.shutdown();
        }
        executor = replacement;
        own = false;
    }

    /** The future tells whether the work ended in time. */
    Future<Boolean> shutDown(@Nullable Duration timeout) {
        close();
        ExecutorService stopping = executor;
        if (stopping == null || stopping.isTerminated()) {
            Future<Boolean> done = loop.createFuture();
            done.setResult(true);
            return done;
        }
        ExecutorService waiter = Pools.upTo(1, WAITER);
        try {
            long nanos = timeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout);
            return loop.runInExecutor(waiter, () -> stopping.awaitTermination(nanos, TimeUnit.NANOSECONDS));
        } finally {
            waiter.shutdown();
        }
    }

    /** Those that do a user's work. Thread-safe. */
    Stream<Thread> busyThreads() {
        return workers.threads().stream().filter(thread -> !thread.getName().startsWith(WAITER));
    }

    void close() {
        shutDown = true;
        workers.noteAwaited();
        if (executor != null) {
            executor.shutdown();
        }
    }
}
