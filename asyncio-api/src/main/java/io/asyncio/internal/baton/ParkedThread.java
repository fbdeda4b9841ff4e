package io.asyncio.internal.baton;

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
 */
final class ParkedThread extends TaskThread {
    private static final int PROBE_FRAMES = 48;

    private static final int LOOPS = 0;
    private static final int TASKS = 1;
    private static final int OFFERED = 2;

    private final AtomicInteger baton = new AtomicInteger(LOOPS);

    /** Written so that the probe is not optimised away. */
    @SuppressWarnings("unused")
    private long probed;

    private Thread loopThread = Thread.currentThread();

    ParkedThread(Scheduler scheduler, Body body, Variables variables) {
        super(scheduler, body, variables);
    }

    @Override
    protected Thread newThread() {
        Thread thread = TaskMode.CURRENT == TaskMode.PLATFORM ? new Thread(this) : VirtualThreads.unstarted(this);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The task is on its way into park, and nothing tells when it is there.
    protected void switchToTask() {
        loopThread = Thread.currentThread();
        baton.set(TASKS);
        LockSupport.unpark(thread());
        boolean interrupted = false;
        for (int holder; (holder = baton.get()) != LOOPS; ) {
            if (holder == TASKS) {
                interrupted |= park();
            } else if (thread().getState() == Thread.State.WAITING) {
                baton.compareAndSet(OFFERED, LOOPS);
            } else {
                Thread.yield();
            }
        }
        restore(interrupted);
    }

    @Override
    public void suspend() {
        probed = probeStack(PROBE_FRAMES, 1, 2, 3, 4, 5, 6);
        handBack(TaskMode.CURRENT == TaskMode.PLATFORM ? LOOPS : OFFERED);
        awaitBaton();
    }

    @Override
    protected void awaitBaton() {
        boolean interrupted = false;
        try {
            while (baton.get() != TASKS) {
                try {
                    interrupted |= park();
                } catch (StackOverflowError tooDeep) {
                    if (baton.compareAndSet(OFFERED, TASKS)) {
                        throw tooDeep;
                    }
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    @Override
    protected void end() {
        handBack(LOOPS);
    }

    private void handBack(int state) {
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
