package io.asyncio.testing;

import io.asyncio.internal.baton.TaskThreads;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.OwnedDriver;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The clock and the driver of a {@link VirtualLoop}: where another loop would wait, it jumps. */
final class VirtualTime extends OwnedDriver implements Clock {
    /** How long a thread that the loop knows nothing of gets to wake it, before the goal counts as out of reach. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    /** How long the clock stands still for a loop that is never idle. After that, it follows real time. */
    private static final long LONGEST_STANDSTILL = TimeUnit.SECONDS.toNanos(5);

    final Transit transit = new Transit(this);

    private final Semaphore wakeUps = new Semaphore(0);
    private volatile long now;
    private long busyPasses;
    private long busySince;
    private long waitedForWork;
    private long deadlineWaitedFor = NEVER;
    private long nextDeadline = NEVER;
    private @Nullable Object goal;
    private boolean followingRealTime;
    private long lastRealTime;

    /** Set by the caller before a run. */
    boolean stopWhenIdle;

    /** Told on the loop's thread of a goal that nothing can reach any more. */
    Consumer<Object> onDeadlock = unused -> {};

    VirtualTime() {
        super(TaskThreads.forLoop(true, Thread::new));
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
        busyPasses = 0;
        followingRealTime = false;
    }

    @Override
    protected void poll(long nanos) {
        wakeUps.drainPermits();
        if (scheduler.executorJobs() == 0) {
            waitedForWork = 0;
        }
        boolean traffic = transit.runDue();
        boolean busy = traffic || nanos == 0 || scheduler.hasWork();
        if (isSpinning(busy) || scheduler.outsideWaits() > 0) {
            followRealTime(!busy);
            return;
        }
        followingRealTime = false;
        if (busy) {
            return;
        }
        boolean working = scheduler.executorJobs() > 0;
        long next = Math.min(nextDeadline, transit.next());
        if (next != NEVER) {
            // While a thread works, a timer takes its real time: it neither beats quick work nor waits for stuck work.
            if (!working || waitOutWork(next)) {
                now = next;
            }
        } else if (working || (goal == null && !stopWhenIdle)) {
            awaitWakeUp(NEVER);
        } else if (goal == null) {
            scheduler.stop();
        } else if (!awaitWakeUp(PATIENCE)) {
            onDeadlock.accept(goal);
        }
    }

    /** A task that polls with {@code sleep(ZERO)} for what a timer is to do would otherwise wait for ever. */
    private boolean isSpinning(boolean busy) {
        busyPasses = busy ? busyPasses + 1 : 0;
        if (busyPasses == 1) {
            busySince = System.nanoTime();
        }
        boolean spinning = busy && System.nanoTime() - busySince > LONGEST_STANDSTILL;
        if (spinning && !followingRealTime && scheduler.timerCount() > 0) {
            Log.info(scheduler + " has not been idle for 5 s, so its timers now take their real time."
                    + " If a task polls with sleep(Duration.ZERO), give that a real delay");
        }
        return spinning;
    }

    /** The waits for one deadline add up, or a worker that keeps waking the loop would hold off every timer. */
    private boolean waitOutWork(long deadline) {
        if (deadline != deadlineWaitedFor) {
            deadlineWaitedFor = deadline;
            waitedForWork = 0;
        }
        long nanos = deadline - now;
        long began = System.nanoTime();
        awaitWakeUp(nanos - waitedForWork);
        waitedForWork += System.nanoTime() - began;
        return waitedForWork >= nanos;
    }

    /** Restarting the wait at each wake-up would let a child that keeps talking hold off every timer. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the loop writes it.
    private void followRealTime(boolean wait) {
        long since = followingRealTime ? lastRealTime : System.nanoTime();
        if (wait) {
            long next = Math.min(nextDeadline, transit.next());
            awaitWakeUp(next == NEVER ? NEVER : next - now);
        }
        followingRealTime = true;
        lastRealTime = System.nanoTime();
        now = now + (lastRealTime - since);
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
