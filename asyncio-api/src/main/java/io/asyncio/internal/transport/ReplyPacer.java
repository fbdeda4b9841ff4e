package io.asyncio.internal.transport;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.JobQueue;
import io.asyncio.internal.scheduler.Scheduler;

/**
 * Groups the replies of a loop that is busy with many connections. The kernel takes a run of reads and then a run of
 * writes several percent faster than the two in alternation. A group is only as large as the loop gets through in a
 * moment, so slow protocols, light traffic and a handful of connections have each reply sent at once, as in CPython.
 */
final class ReplyPacer {
    private static final int FEWEST_CONNECTIONS = 16;
    private static final int LARGEST_GROUP = 64;
    private static final long LONGEST_GROUP_NANOS = 400_000;

    private final Scheduler scheduler;
    private final JobQueue waiting = new JobQueue();
    private final Job sendRest = Job.repeatable(this::sendAll);
    private int size = 1;
    private int counted;
    private long began;

    private ReplyPacer(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    static ReplyPacer of(Scheduler scheduler) {
        return scheduler.local(ReplyPacer.class, ReplyPacer::new);
    }

    /** Between callbacks: runs {@code reply} once its group is full, or at the end of the pass. */
    void send(Job reply) {
        waiting.add(reply);
        if (scheduler.gauges().connections.get() < FEWEST_CONNECTIONS) {
            sendAll();
        } else if (++counted < size) {
            scheduler.atEndOfPass(sendRest);
        } else {
            long now = System.nanoTime();
            size = now - began < LONGEST_GROUP_NANOS ? Math.min(size + 1, LARGEST_GROUP) : Math.max(size / 2, 1);
            began = now;
            counted = 0;
            sendAll();
        }
    }

    private void sendAll() {
        scheduler.runOutsideSteps(waiting);
    }
}
