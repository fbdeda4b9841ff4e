package io.asyncio.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.jvm.Mounting;
import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.StepTimer;
import io.asyncio.internal.log.TaskName;
import org.jspecify.annotations.Nullable;

/**
 * A task's thread, and the passing of the baton between it and the loop's thread.
 *
 * <p>It is its thread's uncaught-exception handler, because that is the one slot of a {@code Thread} that finds it
 * without costing each task a thread-local map.
 */
public abstract class TaskThread implements Runnable, Thread.UncaughtExceptionHandler {
    /** What runs on the thread. */
    public interface Body extends StepTimer.Subject {
        /** Runs the task to its end, and throws nothing. */
        void runOnTaskThread();

        /** Its thread has failed outside {@link #runOnTaskThread}. */
        void endedBy(Throwable failure);

        /** The task's name, for reports. May be called from any thread. */
        TaskName name();
    }

    /** A suspension did not happen, because the thread cannot leave its carrier. */
    public static final class PinnedException extends IllegalStateException {
        private PinnedException(String message) {
            super(message);
        }
    }

    public final Scheduler scheduler;
    private final Body body;
    Variables variables;

    /** The {@link AwaitGuard} of the innermost body that it runs, or 0. */
    int guard;

    /** Changes with each call of a method that may suspend. */
    int suspendingCalls;

    private boolean runsPinnedErrand;
    private @Nullable Thread thread;
    private @Nullable Runnable errand;
    private @Nullable Throwable errandFailure;

    protected TaskThread(Scheduler scheduler, Body body, Variables variables) {
        this.scheduler = scheduler;
        this.body = body;
        this.variables = variables;
    }

    /** Starts the thread, which waits for the first {@link #resume}. */
    public final void launch(String threadName) {
        Thread made = newThread(threadName);
        made.setUncaughtExceptionHandler(this);
        thread = made;
        made.start();
    }

    static @Nullable TaskThread marked() {
        return Thread.currentThread().getUncaughtExceptionHandler() instanceof TaskThread task ? task : null;
    }

    /** The task that is calling, if any. */
    public static @Nullable TaskThread current() {
        TaskThread task = marked();
        if (task != null) {
            return task;
        }
        // A task may have installed a handler of its own.
        Scheduler running = Scheduler.running();
        return running == null ? null : running.current;
    }

    /** The task that is calling. {@code what} names the suspending call for the message. */
    public static TaskThread require(String what) {
        TaskThread task = current();
        if (task == null) {
            throw new IllegalStateException(what + " suspends, so only a task may call it. "
                    + (Scheduler.running() == null
                            ? "Wrap the code in Asyncio.run(() -> ...), or hand it to a running loop with"
                                    + " Asyncio.runCoroutineThreadsafe(() -> ..., loop)"
                            : "This is a callback: wrap the code in Asyncio.createTask(() -> ...)"));
        }
        task.suspendingCalls++;
        return task;
    }

    /**
     * Runs {@code work}, which may wait for a JDK lock, on a thread that can do so safely. Before JDK 24, a virtual
     * thread that has no memory to park stays in the lock's queue, and nobody behind it is ever woken.
     */
    public static void runTakingLocks(Runnable work) {
        TaskThread task = Mounting.MONITORS_PIN ? current() : null;
        if (task != null && VirtualThreads.isVirtual(Thread.currentThread())) {
            task.runOnLoop(work);
        } else {
            work.run();
        }
    }

    public final Body body() {
        return body;
    }

    /** A best guess, from another thread. */
    @SuppressWarnings("ReferenceEquality")
    public final boolean holdsBaton() {
        return scheduler.current == this;
    }

    public final Thread thread() {
        return requireNonNull(thread);
    }

    /** On the loop's thread: runs the task until it suspends or ends. */
    public final void resume() {
        scheduler.beginStep();
        scheduler.stepTimer().running(body);
        try {
            lendBaton();
            for (Runnable job; (job = errand) != null; lendBaton()) {
                errand = null;
                runErrand(job);
            }
        } finally {
            scheduler.endStep();
        }
    }

    private void lendBaton() {
        scheduler.current = this;
        try {
            switchToTask();
        } finally {
            scheduler.current = null;
        }
    }

    private void runErrand(Runnable job) {
        Variables previous = scheduler.swapVariables(variables);
        try {
            job.run();
        } catch (Throwable failure) {
            errandFailure = failure;
        } finally {
            scheduler.swapVariables(previous);
        }
    }

    /** On the task's thread: has the loop's thread run {@code job}, and goes on. */
    final void runOnLoop(Runnable job) {
        errand = job;
        try {
            if (!handBack() && !runPinned(this::runErrandInPlace)) {
                throw pinnedError("call on its loop's thread");
            }
        } finally {
            errand = null;
        }
        Throwable failure = errandFailure;
        if (failure != null) {
            errandFailure = null;
            throw Failures.rethrow(failure);
        }
    }

    private void runErrandInPlace() {
        scheduler.current = null;
        runsPinnedErrand = true;
        try {
            runErrand(requireNonNull(errand));
        } finally {
            runsPinnedErrand = false;
            scheduler.current = this;
        }
    }

    /** On the task's thread: hands the baton back and waits for it. The caller holds it again even if this throws. */
    public final void suspend() {
        if (!handBack()) {
            throw pinnedError("suspend");
        }
    }

    private IllegalStateException pinnedError(String what) {
        String forMonitor = " Use an AsyncLock, move the call out of it, or run on JDK 24 or later";
        String cause = Mounting.pinningFrame()
                .map(frame -> "the monitor that it holds at " + frame + "." + forMonitor)
                .orElse(
                        Mounting.MONITORS_PIN
                                ? "synchronized code, a static initialiser or a native frame." + forMonitor
                                : "a static initialiser or a native frame. Move the call out of it");
        return new PinnedException(
                "Task '" + body.name() + "' cannot " + what + " here: it is pinned to its thread by " + cause);
    }

    protected final boolean hasErrand() {
        return errand != null;
    }

    /** While it does not run: whether it still occupies a carrier. */
    public boolean isPinned() {
        return runsPinnedErrand;
    }

    /** From any thread: fails a suspension that it has begun and that would keep its carrier. Returns whether it did. */
    public boolean refuseIfPinned() {
        return false;
    }

    @Override
    public final void run() {
        try {
            begin();
            body.runOnTaskThread();
        } finally {
            end();
        }
    }

    @Override
    public final void uncaughtException(Thread dying, Throwable failure) {
        if (holdsBaton()) {
            body.endedBy(failure);
        } else {
            Log.error("The thread of " + body.name() + " failed", failure);
        }
    }

    /** As {@link #suspend}, but returns false if the thread is pinned. */
    protected abstract boolean handBack();

    /** For a thread that is pinned: runs {@code errand} as the loop's thread would, or returns false. */
    protected boolean runPinned(Runnable errand) {
        return false;
    }

    protected abstract Thread newThread(String name);

    /** On the loop's thread: returns when the task hands the baton back, whatever else it waits for meanwhile. */
    protected abstract void switchToTask();

    /** On the task's thread: waits for the first resume. */
    protected abstract void begin();

    /** Hands the baton back for good. */
    protected abstract void end();
}
