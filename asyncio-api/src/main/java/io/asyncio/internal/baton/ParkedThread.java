package io.asyncio.internal.baton;

import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A task on a thread that the JDK or the OS schedules. It and the loop's thread take turns to park.
 *
 * <p>A stack overflow after the hand-back would leave the task running beside the loop. A probe provokes it before. For
 * a virtual thread that is not enough, as parking one takes stack in proportion to its depth: it only offers the baton,
 * which the loop takes once the thread has parked, and which it takes back if parking fails.
 *
 * <p>A virtual thread that is pinned keeps its carrier while it is suspended, and with all the carriers kept no task
 * could run again. So its offer is refused. A loop on a virtual thread need not look: while it runs, a carrier is left.
 */
final class ParkedThread extends TaskThread {
    private static final int PROBE_FRAMES = 48;

    private static final int LOOPS = 0;
    private static final int TASKS = 1;
    private static final int OFFERED = 2;
    private static final int REFUSED = 3;

    /** For the task to take, unless the loop takes it back first. */
    private static final int GRANTED = 4;

    private static final AtomicInteger ON_PLATFORM = new AtomicInteger();

    private final AtomicInteger baton = new AtomicInteger(LOOPS);
    private final boolean virtual;

    /** Written so that the probe is not optimised away. */
    @SuppressWarnings("unused")
    private long probed;

    private Thread loopThread = Thread.currentThread();

    ParkedThread(Scheduler scheduler, Body body, Variables variables, boolean virtual) {
        super(scheduler, body, variables);
        this.virtual = virtual;
    }

    /** How many tasks of this process have a platform thread. */
    static int onPlatform() {
        return ON_PLATFORM.get();
    }

    boolean isVirtual() {
        return virtual;
    }

    @Override
    protected Thread newThread(String name) {
        Thread thread = virtual ? VirtualThreads.unstarted(this) : new Thread(this);
        thread.setName(name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The task is on its way into park, and nothing tells when it is there.
    protected void switchToTask() {
        loopThread = Thread.currentThread();
        baton.set(GRANTED);
        try {
            LockSupport.unpark(thread());
        } catch (OutOfMemoryError notScheduled) {
            // JDK 21 then counts the thread as running, and no later unpark will schedule it.
            if (baton.compareAndSet(GRANTED, LOOPS)) {
                body().endedBy(notScheduled);
                // Its finally blocks will not run, and others may wait for what it holds.
                scheduler.ruin(notScheduled);
            }
        }
        boolean interrupted = false;
        for (int holder; (holder = baton.get()) != LOOPS; ) {
            if (holder != OFFERED) {
                interrupted |= park();
            } else if (thread().getState() != Thread.State.WAITING) {
                Thread.yield();
            } else if (hasErrand() || VirtualThreads.isVirtual(loopThread) || !isPinned()) {
                baton.compareAndSet(OFFERED, LOOPS);
            } else if (!refuseIfPinned()) {
                Thread.yield();
            }
        }
        restore(interrupted);
    }

    @Override
    public boolean isPinned() {
        try {
            return virtual && VirtualThreads.hasCarrier(thread());
        } catch (OutOfMemoryError cannotTell) {
            return false;
        }
    }

    @Override
    public boolean refuseIfPinned() {
        try {
            if (baton.get() != OFFERED
                    || LockSupport.getBlocker(thread()) != this
                    || !VirtualThreads.isParkedPinned(thread())
                    || !baton.compareAndSet(OFFERED, REFUSED)) {
                return false;
            }
        } catch (OutOfMemoryError cannotTell) {
            return false;
        }
        LockSupport.unpark(thread());
        return true;
    }

    @Override
    protected boolean handBack() {
        probed = probeStack(PROBE_FRAMES, 1, 2, 3, 4, 5, 6);
        pass(virtual ? OFFERED : LOOPS);
        awaitTurn();
        return !baton.compareAndSet(REFUSED, TASKS);
    }

    @Override
    protected void begin() {
        ON_PLATFORM.addAndGet(virtual ? 0 : 1);
        awaitTurn();
    }

    private void awaitTurn() {
        boolean interrupted = false;
        try {
            while (!baton.compareAndSet(GRANTED, TASKS) && baton.get() != REFUSED) {
                try {
                    interrupted |= park();
                } catch (VirtualMachineError noRoom) {
                    if (baton.compareAndSet(OFFERED, TASKS)) {
                        throw noRoom;
                    }
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    @Override
    protected void end() {
        ON_PLATFORM.addAndGet(virtual ? 0 : -1);
        pass(LOOPS);
    }

    private void pass(int state) {
        Thread waiting = loopThread;
        baton.set(state);
        LockSupport.unpark(waiting);
    }

    /** Clears the interrupt flag, with which the next park would return at once, and returns it. */
    private boolean park() {
        LockSupport.park(this);
        return Thread.interrupted();
    }

    private static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The arguments live across the call, which gives each frame a size even when compiled. */
    private static long probeStack(int frames, long a, long b, long c, long d, long e, long f) {
        return frames == 0 ? a : (((((probeStack(frames - 1, b, c, d, e, f, a) ^ a) + b) ^ c) + d) ^ e) + f;
    }
}
