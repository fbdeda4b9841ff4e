package io.asyncio.internal.transport;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;

/**
 * Decides when a transport next makes its wire agree with what was asked of it: at the end of the pass, or, if it was
 * asked in answer to input, as soon after that input as the {@link ReplyPacer} allows.
 */
final class SyncJob extends Job {
    private final AbstractTransport<?> transport;
    private final Scheduler scheduler;
    private final ReplyPacer replies;
    private boolean wanted;
    private boolean scheduled;
    private boolean inBatch;
    private boolean replyWaits;

    SyncJob(AbstractTransport<?> transport, Scheduler scheduler) {
        this.transport = transport;
        this.scheduler = scheduler;
        this.replies = ReplyPacer.of(scheduler);
    }

    void request() {
        wanted = true;
        if (!inBatch && !scheduled && !transport.hasEnded()) {
            scheduled = true;
            scheduler.atEndOfPass(this);
        }
    }

    /** While this is set, {@link #batchEnded} is sure to follow, so a request needs no place in the loop's queue. */
    void setInBatch(boolean delivering) {
        inBatch = delivering;
    }

    void batchEnded() {
        if (!wanted) {
            return;
        }
        if (!scheduler.isBetweenCallbacks()) {
            request();
        } else if (scheduled) {
            // Handlers ahead of the wire's may act on the end of the batch.
            sync();
        } else {
            scheduled = true;
            replyWaits = true;
            replies.send(this);
        }
    }

    /** Returns whether a reply was waiting for its group. It is then the caller's to send. */
    boolean takeReply() {
        boolean waited = replyWaits;
        replyWaits = false;
        return waited;
    }

    @Override
    protected void run() {
        scheduled = false;
        replyWaits = false;
        try {
            if (wanted) {
                sync();
            }
        } catch (Error perhapsPassing) {
            wanted = true;
            throw perhapsPassing;
        }
    }

    private void sync() {
        wanted = false;
        transport.sync();
    }

    @Override
    protected boolean isRepeatable() {
        return true;
    }
}
