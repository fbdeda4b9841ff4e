package io.asyncio.internal.baton;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.jvm.Mounting;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A task on a virtual thread whose scheduler is this object, which runs it on the loop's thread: a switch is then a
 * call and a return.
 */
final class MountedThread extends TaskThread implements Executor {
    private Thread carrier = Thread.currentThread();

    /** Continues the virtual thread. The JDK submits the same object every time. */
    private @Nullable Runnable continuation;

    /** Whether it was submitted by its carrier, as after each suspension, or by another thread. Only that needs a fence. */
    private boolean runnable;

    private volatile boolean woken;
    private boolean handedBack;

    MountedThread(Scheduler scheduler, Body body, Variables variables) {
        super(scheduler, body, variables);
    }

    @Override
    protected Thread newThread(String name) {
        return Mounting.newThread(this, name, this);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void execute(Runnable submitted) {
        if (continuation == null) {
            continuation = submitted;
        }
        if (submitted != continuation) {
            // A virtual thread that the task started, perhaps one of the JDK's I/O pollers. It inherited us.
            Mounting.defaultScheduler().execute(submitted);
            return;
        }
        if (Thread.currentThread() == carrier) {
            runnable = true;
        } else {
            woken = true;
            LockSupport.unpark(carrier);
        }
    }

    @Override
    protected void switchToTask() {
        if (carrier != Thread.currentThread()) {
            carrier = Thread.currentThread();
        }
        handedBack = false;
        do {
            while (!runnable) {
                if (woken) {
                    woken = false;
                    break;
                }
                if (!thread().isAlive()) {
                    // It failed before its body began.
                    return;
                }
                // The task blocks on something else, and that blocks the loop. Mounting would clear the flag too.
                Thread.interrupted();
                LockSupport.park(this);
            }
            runnable = false;
            requireNonNull(continuation).run();
        } while (!handedBack);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Unlike park, yield unmounts even with the interrupt flag set.
    protected boolean handBack() {
        boolean pinned;
        handedBack = true;
        try {
            Thread.yield();
        } finally {
            pinned = handedBack;
            handedBack = false;
        }
        return !pinned;
    }

    /** A write inside {@code synchronized} is no suspension to its caller, and this is the loop's thread anyway. */
    @Override
    protected boolean runPinned(Runnable errand) {
        if (Mounting.MONITORS_PIN) {
            Mounting.runAsCarrier(errand);
        }
        return Mounting.MONITORS_PIN;
    }

    @Override
    protected void begin() {
        // It only ever runs while the loop's thread runs it.
    }

    @Override
    protected void end() {
        handedBack = true;
    }
}
