package io.asyncio;

import io.asyncio.internal.scheduler.Job;
import org.jspecify.annotations.Nullable;

/** A job that is enqueued when a future is done. Until then it is a link in that future's ring of waiters. */
abstract class Waiter extends Job {
    @Nullable
    Waiter previous;

    @Nullable
    Waiter next;

    /** The task that this wakes or works for, if any. */
    @Nullable
    Task<?> task() {
        return null;
    }

    static Waiter running(@Nullable Task<?> task, Runnable work) {
        return new Waiter() {
            @Override
            protected void run() {
                work.run();
            }

            @Override
            @Nullable
            Task<?> task() {
                return task;
            }
        };
    }
}
