package io.asyncio.internal.scheduler;

import org.jspecify.annotations.Nullable;

/** An entry of the ready queue. */
public abstract class Job {
    private boolean cancelled;
    boolean queued;

    /** Its neighbour in a {@link JobQueue} or the {@link Inbox}. */
    @Nullable
    Job link;

    /** Runs on the loop's thread. What it throws is reported. */
    protected abstract void run();

    /** Runs instead of {@link #run} if the loop closes first. */
    protected void dropped() {}

    /** Whether it may simply run again if it ran out of memory. If not, nobody knows who is left waiting. */
    protected boolean isRepeatable() {
        return false;
    }

    /** Keeps the job from running. */
    public final void skip() {
        cancelled = true;
    }

    public final boolean isCancelled() {
        return cancelled;
    }

    /** One that is {@linkplain #isRepeatable repeatable}. */
    public static Job repeatable(Runnable work) {
        return new Job() {
            @Override
            protected void run() {
                work.run();
            }

            @Override
            protected boolean isRepeatable() {
                return true;
            }
        };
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
