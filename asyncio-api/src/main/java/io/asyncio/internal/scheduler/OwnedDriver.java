package io.asyncio.internal.scheduler;

import io.asyncio.internal.jvm.CarrierTurns;
import io.asyncio.internal.jvm.Mailbox;
import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Shortage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Drives a loop on a thread of its own, while the caller of {@code run…} waits. The caller's thread will not do: it
 * may be virtual or hold a monitor, and neither kind can mount a task.
 */
public abstract class OwnedDriver implements Driver {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    private final Mailbox<Errand> errands = new Mailbox<>();
    private final Thread thread;
    private final @Nullable CarrierTurns turns;

    // Made beforehand, since a lack of memory may be why the loop is closed.
    private final Errand lastErrand = new Errand(this::end);
    private final Runnable sendLastErrand = this::sendLastErrand;

    private Runnable lastWork = () -> {};
    private @Nullable LinkageError cannotRun;
    private boolean released;
    private boolean polling;

    @SuppressWarnings("NullAway.Init") // Set by start, before the thread starts.
    protected Scheduler scheduler;

    @SuppressWarnings("this-escape") // The thread is not started yet.
    protected OwnedDriver(ThreadFactory threads) {
        thread = threads.newThread(this::live);
        thread.setName("asyncio-loop-" + SERIALS.incrementAndGet());
        thread.setDaemon(true);
        turns = VirtualThreads.isVirtual(thread) ? new CarrierTurns() : null;
    }

    /** Handles I/O, waiting for it at most {@code nanos}: 0 is no wait, {@link Clock#NEVER} no limit. */
    protected abstract void poll(long nanos);

    /** Whether the loop may leave polls out, which makes their places depend on real time. */
    protected boolean isPaced() {
        return false;
    }

    /** Frees what the poller holds. The last thing that the thread does. */
    protected abstract void release();

    /** Wraps the thread's whole life. */
    protected void aroundLife(Runnable life) {
        life.run();
    }

    /** A run begins, which is to last until {@code goal} is done, or if that is null until it is stopped. */
    protected void runBegan(@Nullable Object goal) {}

    /** A run is about to return. */
    protected void runEnded() {}

    protected final Thread thread() {
        return thread;
    }

    @Override
    public final void start(Scheduler started) {
        scheduler = started;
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
    public final void run(@Nullable Object goal, Runnable onInterrupt) {
        if (Thread.interrupted()) {
            onInterrupt.run();
        }
        Errand errand = new Errand(() -> {
            if (cannotRun != null) {
                throw cannotRun;
            }
            runBegan(goal);
            // In one frame: with a method for each turn, the JDK allocates a new stack for every wait of a virtual
            // loop.
            do {
                scheduler.runReady();
                if (turns != null) {
                    turns.giveWayIfDue();
                }
                if (!isPaced() || !scheduler.skipsPoll()) {
                    polling = true;
                    scheduler.splitter().pollBegins(scheduler.hasWork());
                    try {
                        poll(scheduler.causeOfRuin() == null ? scheduler.pollNanos() : 0);
                    } finally {
                        polling = false;
                        scheduler.splitter().pollEnded();
                    }
                    scheduler.pacer().polled();
                }
                scheduler.runTimers();
                checkNotRuined();
            } while (!scheduler.takeStop());
            runEnded();
        });
        errands.add(errand);
        errand.await(onInterrupt);
    }

    private void checkNotRuined() {
        Throwable ruin = scheduler.causeOfRuin();
        if (ruin != null) {
            throw Failures.rethrow(ruin);
        }
    }

    @Override
    public final void pollForExit() {
        if (!polling) {
            poll(0);
        }
    }

    /** Runs {@code work} on the loop's thread, between runs, and waits for it. An interrupt is kept for later. */
    public final void call(Runnable work) {
        Errand errand = new Errand(work);
        errands.add(errand);
        errand.await(null);
    }

    /** As the loop closes: lets written bytes leave, if they can without waiting. io_uring sends only at a poll. */
    public final void flushOutput() {
        for (int round = 0; round < 2; round++) {
            scheduler.finishBatch();
            poll(0);
        }
    }

    /** Runs {@code work} as {@link #call(Runnable)} does, then ends the thread. */
    public final void finish(Runnable work) {
        lastWork = work;
        Shortage.outlast(sendLastErrand);
        lastErrand.await(null);
    }

    private void sendLastErrand() {
        errands.add(lastErrand);
    }

    private void end() {
        try {
            lastWork.run();
        } finally {
            released = true;
            release();
        }
    }

    private void live() {
        try {
            aroundLife(this::serveErrands);
        } catch (LinkageError unfit) {
            // Whoever waits for an errand must hear of it.
            cannotRun = unfit;
            serveErrands();
        }
    }

    private void serveErrands() {
        while (!released) {
            try {
                errands.take().run();
            } catch (InterruptedException | OutOfMemoryError e) {
                // Left behind by a callback, or passing. Only finish ends this thread.
            }
        }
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

        /** With no {@code onInterrupt}, an interrupt is kept for later. */
        void await(@Nullable Runnable onInterrupt) {
            boolean interrupted = false;
            while (true) {
                try {
                    done.await();
                    break;
                } catch (InterruptedException e) {
                    interrupted = onInterrupt == null;
                    if (onInterrupt != null) {
                        onInterrupt.run();
                    }
                } catch (OutOfMemoryError noRoomToWait) {
                    // The loop runs on, so the caller must not return.
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            if (failure != null) {
                // For the sake of the clean-up that follows.
                Shortage.awaitRoom();
                throw Failures.rethrow(failure);
            }
        }
    }
}
