package io.asyncio.internal.transport;

import io.asyncio.LoopTime;
import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Log;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps one transport's unsent output within the budget, and cuts off a peer that takes none of it for too long. */
final class Backlog {
    private static final Duration LONGEST_TICK = Duration.ofSeconds(1);

    private final AbstractTransport<?> transport;
    private final OutputBudget.Share share;
    private boolean pausedByBudget;
    private long gauged;
    private @Nullable TimerHandle tick;
    private long sentAtLastProgress;
    private LoopTime lastProgress = new LoopTime(0);

    Backlog(AbstractTransport<?> transport) {
        this.transport = transport;
        this.share = new OutputBudget.Share(() -> transport.scheduler.runOrSubmit(this::evict));
    }

    boolean isPausedByBudget() {
        return pausedByBudget;
    }

    /** Whether there is nothing to count or to watch. */
    boolean isClear() {
        return share.bytes() == 0 && tick == null;
    }

    void update() {
        long unsent = transport.writeBufferSize();
        long footprint = unsent + transport.overhead();
        boolean grew = footprint > share.bytes();
        share.update(footprint);
        gauge(unsent);
        long mark = pausedByBudget
                ? transport.writeBufferLimits().low()
                : transport.writeBufferLimits().high();
        pausedByBudget = transport.settings.accepted() && unsent > mark && OutputBudget.isExceeded();
        watchForStall(unsent > 0 && (pausedByBudget || transport.isClosing()));
        if (grew) {
            OutputBudget.enforce();
        }
    }

    void clear() {
        share.update(0);
        gauge(0);
        pausedByBudget = false;
        watchForStall(false);
    }

    private void gauge(long unsent) {
        transport.scheduler.gauges().unsentBytes.addAndGet(unsent - gauged);
        gauged = unsent;
    }

    private void watchForStall(boolean watch) {
        if (watch && tick == null) {
            noteProgress();
            scheduleTick();
        } else if (!watch && tick != null) {
            tick.cancel();
            tick = null;
        }
    }

    private void noteProgress() {
        sentAtLastProgress = transport.totalSent();
        lastProgress = transport.io.loop().time();
    }

    private void scheduleTick() {
        Duration timeout = transport.settings.stallTimeout();
        tick = transport.io.loop().callLater(timeout.compareTo(LONGEST_TICK) < 0 ? timeout : LONGEST_TICK, this::check);
    }

    private void check() {
        scheduleTick();
        transport.retrySend();
        Duration timeout = transport.settings.stallTimeout();
        if (transport.totalSent() != sentAtLastProgress) {
            noteProgress();
        } else if (!transport.io.loop().time().isBefore(lastProgress.plus(timeout))) {
            cutOff("its peer took nothing for " + timeout + ". The option stallTimeout sets that time");
        }
        // Other connections may have freed the budget meanwhile.
        transport.syncSoon();
    }

    private void evict() {
        cutOff("it had the worst backlog when the process's unsent output passed twice its budget of "
                + OutputBudget.LIMIT + " bytes. Wait for drain or resumeWriting between writes, or raise -D"
                + OutputBudget.PROPERTY);
    }

    private void cutOff(String reason) {
        if (!transport.hasEnded()) {
            String message =
                    "Aborted " + transport + " with " + transport.writeBufferSize() + " bytes unsent: " + reason;
            Log.warn(message, null);
            transport.end(AbstractTransport.Ending.RESET, new IOException(message));
        }
    }
}
