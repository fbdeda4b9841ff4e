package io.asyncio.internal.scheduler;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The jobs that other threads have submitted. Like a {@link JobQueue}, it needs no memory. Thread-safe. */
final class Inbox {
    enum Receipt {
        /** The loop must be woken. */
        FIRST,
        BEHIND_OTHERS,
        REFUSED
    }

    private static final Job CLOSED = Job.of(() -> {});

    private final AtomicReference<@Nullable Job> newest = new AtomicReference<>();

    @SuppressWarnings("ReferenceEquality")
    Receipt add(Job job) {
        for (Job before; (before = newest.get()) != CLOSED; ) {
            job.link = before;
            if (newest.compareAndSet(before, job)) {
                return before == null ? Receipt.FIRST : Receipt.BEHIND_OTHERS;
            }
        }
        job.link = null;
        return Receipt.REFUSED;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isEmpty() {
        Job top = newest.get();
        return top == null || top == CLOSED;
    }

    void moveTo(JobQueue target) {
        if (!isEmpty()) {
            move(null, target);
        }
    }

    /** Moves what it has, and refuses all else. */
    void closeInto(JobQueue target) {
        move(CLOSED, target);
    }

    @SuppressWarnings("ReferenceEquality")
    private void move(@Nullable Job replacement, JobQueue target) {
        Job job;
        do {
            job = newest.get();
        } while (job != CLOSED && !newest.compareAndSet(job, replacement));
        Job oldest = null;
        for (Job older; job != null && job != CLOSED; job = older) {
            older = job.link;
            job.link = oldest;
            oldest = job;
        }
        for (Job newer; oldest != null; oldest = newer) {
            newer = oldest.link;
            oldest.link = null;
            target.add(oldest);
        }
    }
}
