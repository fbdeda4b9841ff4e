package io.asyncio.internal.scheduler;

import io.asyncio.internal.log.Failures;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Drives a loop on a thread of its own, while the caller of {@code run…} waits. The caller's thread will not do: it
 * may be virtual or hold a monitor, and neither kind can mount a task.
 */
public abstract class OwnedDriver implements Driver {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    private final BlockingQueue<Errand> errands = new LinkedBlockingQueue<>();
    private final Thread thread;
    private boolean released;

    @SuppressWarnings("this-escape") // The thread is not started yet.
    protected OwnedDriver(ThreadFactory threads) {
        thread = threads.newThread(this::live);
        thread.setName("asyncio-loop-" + SERIALS.incrementAndGet());
        thread.setDaemon(true);
    }

    /** Handles I/O, waiting for it at most {@code nanos}: 0 is no wait, {@link Clock#NEVER} no limit. */
    protected abstract void poll(long nanos);

    /** Frees what the poller holds. The last thing that the thread does. */
    protected abstract void release();

    /** Wraps the thread's whole life. */
    protected void aroundLife(Runnable life) {
        life.run();
    }

    /** A run begins, which is to last until {@code goal} is done, or if that is null until it is stopped. */
    protected void runBegan(@Nullable Object goal) {}

    /** A run is about to return. */
    protected void runEnded(Scheduler scheduler) {}

    protected final Thread thread() {
        return thread;
    }

    @Override
    public void start(Scheduler scheduler) {
        thread.start();
    }

    @Override
    public final boolean isLoopThread() {
        return Thread.currentThread() == thread;
    }

    @Override
    public final void workAdded() {
        // The run loop looks for work before every poll.
    }

    /**
     * Turns the scheduler until it is stopped.
     *
     * @param goal the future that the caller waits for, if any
     * @param onInterrupt runs on the caller's thread each time that is interrupted
     */
    public final void run(Scheduler scheduler, @Nullable Object goal, Runnable onInterrupt) {
        call(
                () -> {
                    runBegan(goal);
                    do {
                        scheduler.runReady();
                        poll(scheduler.pollNanos());
                        scheduler.runTimers();
                    } while (!scheduler.takeStop());
                    runEnded(scheduler);
                },
                onInterrupt);
    }

    /** Runs {@code work} on the loop's thread, between runs, and waits for it. An interrupt is kept for later. */
    public final void call(Runnable work) {
        boolean[] interrupted = {false};
        try {
            call(work, () -> interrupted[0] = true);
        } finally {
            if (interrupted[0]) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** As the loop closes: lets written bytes leave, if they can without waiting. io_uring sends only at a poll. */
    public final void flushOutput(Scheduler scheduler) {
        for (int round = 0; round < 2; round++) {
            scheduler.finishBatch();
            poll(0);
        }
    }

    /** Runs {@code lastWork} as {@link #call(Runnable)} does, then ends the thread. */
    public final void finish(Runnable lastWork) {
        call(() -> {
            try {
                lastWork.run();
            } finally {
                released = true;
                release();
            }
        });
    }

    private void call(Runnable work, Runnable onInterrupt) {
        if (Thread.interrupted()) {
            onInterrupt.run();
        }
        Errand errand = new Errand(work);
        errands.add(errand);
        while (true) {
            try {
                errand.done.await();
                break;
            } catch (InterruptedException e) {
                onInterrupt.run();
            }
        }
        if (errand.failure != null) {
            throw Failures.rethrow(errand.failure);
        }
    }

    private void live() {
        aroundLife(() -> {
            while (!released) {
                try {
                    errands.take().run();
                } catch (InterruptedException e) {
                    // Left behind by a callback. Only finish ends this thread.
                }
            }
        });
    }

    private static final class Errand {
        final Runnable work;
        final CountDownLatch done = new CountDownLatch(1);

        @Nullable
        Throwable failure;

        Errand(Runnable work) {
            this.work = work;
        }

        void run() {
            try {
                work.run();
            } catch (Throwable e) {
                failure = e;
            }
            done.countDown();
        }
    }
}
