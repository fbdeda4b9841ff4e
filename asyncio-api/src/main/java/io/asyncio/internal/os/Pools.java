package io.asyncio.internal.os;

import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.scheduler.TaskThread;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Thread pools for blocking work. */
public final class Pools {
    private Pools() {}

    /** Starts a daemon thread for work that may block for as long as it likes. */
    public static Thread startThread(String name, Runnable work) {
        Thread thread = newThread(name, work);
        thread.start();
        return thread;
    }

    /** A daemon thread that inherits nothing from its maker, which it may outlive. */
    public static Thread newThread(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setContextClassLoader(Pools.class.getClassLoader());
        thread.setDaemon(true);
        return thread;
    }

    /** A pool of daemon threads that start as work comes and end when idle. Further work queues. */
    public static ExecutorService upTo(int threads, String name) {
        return upTo(threads, name, Duration.ofMinutes(1));
    }

    /** Runs work in order, on a thread that lasts only while there is some. So it needs no shutdown. */
    public static Executor oneAtATime(String name) {
        return upTo(1, name, Duration.ofNanos(1));
    }

    private static ExecutorService upTo(int threads, String name, Duration longestIdle) {
        AtomicInteger serials = new AtomicInteger();
        ThreadPoolExecutor pool = new Pool(threads, longestIdle);
        Runnable replace = pool::prestartCoreThread;
        pool.setThreadFactory(worker -> newThread(name + "-" + serials.incrementAndGet(), () -> {
            try {
                worker.run();
            } catch (OutOfMemoryError shortage) {
                // The pool will have failed to replace this thread too, and queued work would wait for ever.
                Shortage.outlast(replace);
            }
        }));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static final class Pool extends ThreadPoolExecutor {
        Pool(int threads, Duration longestIdle) {
            super(threads, threads, longestIdle.toNanos(), TimeUnit.NANOSECONDS, new LinkedBlockingQueue<>());
        }

        @Override
        public void execute(Runnable work) {
            TaskThread.runTakingLocks(() -> super.execute(work));
        }

        @Override
        public void shutdown() {
            TaskThread.runTakingLocks(super::shutdown);
        }
    }
}
