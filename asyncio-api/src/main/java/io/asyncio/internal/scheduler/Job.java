package io.asyncio.internal.scheduler;

/** An entry of the ready queue. */
public abstract class Job {
    private boolean cancelled;

    /** Runs on the loop's thread. What it throws is reported. */
    protected abstract void run();

    /** Runs instead of {@link #run} if the loop closes first. */
    protected void dropped() {}

    /** Keeps the job from running. */
    public final void skip() {
        cancelled = true;
    }

    public final boolean isCancelled() {
        return cancelled;
    }

    public static Job of(Runnable work) {
        return new Job() {
            @Override
            protected void run() {
                work.run();
            }
        };
    }
}
