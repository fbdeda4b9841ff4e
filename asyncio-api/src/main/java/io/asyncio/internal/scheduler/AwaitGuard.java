package io.asyncio.internal.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * Catches a body that forgot an {@code await}, and so returns a future that it has only started. One that it was
 * given, such as a pending reply from a queue, is a result like any other.
 */
public final class AwaitGuard implements AutoCloseable {
    private final TaskThread task;
    private final String call;
    private final int outer;
    private final int callsBefore;

    /** The calling task is about to run the body of {@code call}. */
    public AwaitGuard(String call) {
        this.call = call;
        task = TaskThread.require(call);
        outer = task.guard;
        callsBefore = task.suspendingCalls;
        task.guard = ++task.scheduler.guards;
    }

    /** What a future that the caller makes now must remember, for {@link Owner#isPendingFrom}. */
    public static int current(Scheduler scheduler) {
        TaskThread task = scheduler.current;
        return task != null && task.guard != 0 && task.thread() == Thread.currentThread() ? task.guard : 0;
    }

    /** Throws if {@code result} is an unfinished future that the body made. */
    public <T extends @Nullable Object> T check(T result) {
        if (task.guard != 0 && task.scheduler.owner().isPendingFrom(result, task.guard)) {
            throw forgotten(result);
        }
        return result;
    }

    /**
     * As {@link #check}, for a body that is there in order to wait. Another library's future does not tell who made it,
     * but such a body has forgotten to await it if it called nothing that can suspend.
     */
    public <T extends @Nullable Object> T checkWaited(T result) {
        if (task.suspendingCalls == callsBefore
                && result instanceof java.util.concurrent.Future<?> foreign
                && !foreign.isDone()) {
            throw forgotten(result);
        }
        return check(result);
    }

    private IllegalStateException forgotten(@Nullable Object result) {
        return new IllegalStateException("The body of " + call + " returned " + result
                + ", which is not done. It forgot an await: write () -> await(...)");
    }

    @Override
    public void close() {
        task.guard = outer;
    }
}
