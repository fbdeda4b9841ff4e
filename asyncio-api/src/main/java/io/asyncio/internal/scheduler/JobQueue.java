package io.asyncio.internal.scheduler;

import org.jspecify.annotations.Nullable;

/** A line of jobs, linked through the jobs: waking a task must not fail for lack of memory. */
public final class JobQueue {
    private @Nullable Job first;
    private @Nullable Job last;
    private int size;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Does nothing if the job is in a line already. */
    public void add(Job job) {
        if (job.queued) {
            return;
        }
        job.queued = true;
        if (last == null) {
            first = job;
        } else {
            last.link = job;
        }
        last = job;
        size++;
    }

    @Nullable
    Job poll() {
        Job job = first;
        if (job != null) {
            first = job.link;
            last = first == null ? null : last;
            job.link = null;
            job.queued = false;
            size--;
        }
        return job;
    }

    /** Runs {@code work}, and gives the jobs that it added as a line of their own. */
    JobQueue takeAddedBy(Runnable work) {
        JobQueue added = new JobQueue();
        Job mark = last;
        int before = size;
        work.run();
        if (size > before) {
            added.first = mark == null ? first : mark.link;
            added.last = last;
            added.size = size - before;
            if (mark == null) {
                first = null;
            } else {
                mark.link = null;
            }
            last = mark;
            size = before;
        }
        return added;
    }
}
