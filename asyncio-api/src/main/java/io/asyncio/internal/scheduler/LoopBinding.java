package io.asyncio.internal.scheduler;

import org.jspecify.annotations.Nullable;

/** Ties an object that is made without a loop, such as a lock, to the first loop that uses it, until that closes. */
public final class LoopBinding {
    /** Until it is bound any loop may claim it, but a thread with no loop is as wrong as it would be afterwards. */
    private @Nullable Scheduler maker = Scheduler.running();

    private @Nullable Scheduler scheduler;

    /** Throws if the caller may not change the object. {@code what} names the call for the message. */
    public void check(String what) {
        Scheduler bound = scheduler;
        if (bound == null || (bound.isClosed() && !bound.isHeldHere())) {
            scheduler = Scheduler.running();
            if (scheduler != null) {
                maker = null;
            } else if (maker != null) {
                maker.checkThread(what);
            }
        } else {
            bound.checkThread(what);
        }
    }

    /** Whether its loop is unwinding its tasks, which then cannot wait for a lock that they are to release. */
    public boolean isUnwinding() {
        return scheduler != null && scheduler.isClosed();
    }

    /** Runs {@code work} now, or on the object's loop if the caller may not. */
    public void runOrSubmit(Runnable work) {
        if (scheduler == null) {
            work.run();
        } else {
            scheduler.runOrSubmit(work);
        }
    }

    /** As {@link #check}, for a method that may suspend: the caller must also be a task, which is returned. */
    public TaskThread checkInTask(String what) {
        TaskThread task = TaskThread.require(what);
        Scheduler bound = scheduler;
        if (bound == task.scheduler) {
            return task;
        }
        if (bound != null && !bound.isClosed()) {
            throw new IllegalStateException(what + " was called in " + task.scheduler
                    + ", but the object belongs to " + bound
                    + ". Give each loop its own, or go through callSoonThreadsafe or runCoroutineThreadsafe");
        }
        scheduler = task.scheduler;
        maker = null;
        return task;
    }
}
