package io.asyncio.internal.runtime;

import java.util.concurrent.locks.LockSupport;

/** A task on a thread that the JDK or the OS schedules. It and the loop's thread take turns to park. */
final class ParkedThread extends TaskThread {
    private static final int PROBE_FRAMES = 48;

    /** Written so that the probe is not optimised away. */
    @SuppressWarnings("unused")
    private long probed;

    private Thread loopThread = Thread.currentThread();
    private volatile boolean tasksTurn;

    ParkedThread(Scheduler scheduler, Body body, Variables variables) {
        super(scheduler, body, variables);
    }

    @Override
    Thread newThread() {
        Thread thread = TaskMode.CURRENT == TaskMode.PLATFORM ? new Thread(this) : VirtualThreads.unstarted(this);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    void switchToTask() {
        loopThread = Thread.currentThread();
        tasksTurn = true;
        LockSupport.unpark(thread());
        parkUntil(false);
    }

    @Override
    public void suspend() {
        // An overflow after the hand-back would leave this thread running beside the loop, so provoke it before.
        probed = probeStack(PROBE_FRAMES, 1, 2, 3, 4, 5, 6);
        end();
        parkUntil(true);
    }

    @Override
    void awaitBaton() {
        parkUntil(true);
    }

    @Override
    void end() {
        Thread waiting = loopThread;
        tasksTurn = false;
        LockSupport.unpark(waiting);
    }

    private void parkUntil(boolean turn) {
        // With the flag set, park would return at once.
        boolean interrupted = false;
        while (tasksTurn != turn) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The arguments live across the call, which gives each frame a size even when compiled. */
    private static long probeStack(int frames, long a, long b, long c, long d, long e, long f) {
        return frames == 0 ? a : (((probeStack(frames - 1, b, c, d, e, f, a) ^ a) + b ^ c) + d ^ e) + f;
    }
}
