package io.asyncio.internal.scheduler;

/** A job with a deadline. Equal deadlines run in the order in which they were scheduled. */
public abstract class Timer extends Job {
    static final int NOT_QUEUED = -1;

    protected final long deadline;
    long serial;
    int heapIndex = NOT_QUEUED;

    protected Timer(long deadline) {
        this.deadline = deadline;
    }
}
