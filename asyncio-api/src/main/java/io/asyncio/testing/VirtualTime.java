package io.asyncio.testing;

import io.asyncio.internal.runtime.Clock;
import io.asyncio.internal.runtime.OwnedDriver;
import io.asyncio.internal.runtime.Scheduler;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The clock and the driver of a {@link VirtualLoop}: where another loop would wait, it jumps. */
final class VirtualTime extends OwnedDriver implements Clock {
    /** How long a thread that the loop knows nothing of gets to wake it, before the goal counts as out of reach. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private final Semaphore wakeUps = new Semaphore(0);
    private volatile long now;
    private long nextDeadline = NEVER;
    private @Nullable Object goal;

    @SuppressWarnings("NullAway.Init") // Set by start, before the thread exists.
    private Scheduler scheduler;

    /** Set by the caller before a run. */
    boolean stopWhenIdle;

    /** Told on the loop's thread of a goal that nothing can reach any more. */
    Consumer<Object> onDeadlock = unused -> {};

    VirtualTime() {
        super(true);
    }

    @Override
    public void start(Scheduler started) {
        scheduler = started;
        super.start(started);
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public long idleUntil(long deadline) {
        nextDeadline = deadline;
        return deadline <= now ? 0 : NEVER;
    }

    @Override
    protected void runBegan(@Nullable Object newGoal) {
        goal = newGoal;
    }

    @Override
    protected void poll(long nanos) {
        wakeUps.drainPermits();
        if (nanos == 0 || scheduler.hasWork()) {
            return;
        }
        boolean working = scheduler.executorJobs() > 0;
        if (nextDeadline != NEVER) {
            // While a thread works, a timer takes its real time: it neither beats quick work nor waits for stuck work.
            if (!working || !awaitWakeUp(nextDeadline - now)) {
                now = nextDeadline;
            }
        } else if (working || (goal == null && !stopWhenIdle)) {
            awaitWakeUp(NEVER);
        } else if (goal == null) {
            scheduler.stop();
        } else if (!awaitWakeUp(PATIENCE)) {
            onDeadlock.accept(goal);
        }
    }

    private boolean awaitWakeUp(long nanos) {
        try {
            return wakeUps.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException leftByACallback) {
            return true;
        }
    }

    @Override
    public void wakeUp() {
        wakeUps.release();
    }

    @Override
    protected void release() {
        // Nothing is held.
    }
}
