package io.asyncio.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.StepTimer;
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

        /** The task's name, for reports. May be called from any thread. */
        String name();
    }

    public final Scheduler scheduler;
    private final Body body;
    Variables variables;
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
        Thread made = newThread();
        made.setName(threadName);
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
        return task;
    }

    public final Body body() {
        return body;
    }

    /** A best guess, from another thread. */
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
            suspend();
        } finally {
            errand = null;
        }
        Throwable failure = errandFailure;
        if (failure != null) {
            errandFailure = null;
            throw Failures.rethrow(failure);
        }
    }

    @Override
    public final void run() {
        try {
            awaitBaton();
            body.runOnTaskThread();
        } finally {
            end();
        }
    }

    @Override
    public final void uncaughtException(Thread dying, Throwable failure) {
        Log.error("The thread of " + body.name() + " failed", failure);
    }

    /** On the task's thread: hands the baton back and waits for it. The caller holds it again even if this throws. */
    public abstract void suspend();

    protected abstract Thread newThread();

    /** On the loop's thread: returns when the task hands the baton back, whatever else it waits for meanwhile. */
    protected abstract void switchToTask();

    protected abstract void awaitBaton();

    /** Hands the baton back for good. */
    protected abstract void end();
}
