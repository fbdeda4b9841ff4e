package io.asyncio.streams;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.net.WriteBufferLimits;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a transport's pause, resume and loss into something that tasks can wait for. */
final class WriteGate {
    private boolean paused;
    private boolean lost;
    private @Nullable Throwable failure;
    private @Nullable Set<Future<Boolean>> waiters;

    /** How many tasks wait for an empty backlog, and the marks to restore after the last of them. */
    int flushes;

    WriteBufferLimits limitsBeforeFlush = WriteBufferLimits.DEFAULT;

    boolean isPaused() {
        return paused;
    }

    boolean isLost() {
        return lost;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    void pause() {
        paused = true;
    }

    void resume() {
        paused = false;
        announce();
    }

    void lose(@Nullable Throwable cause) {
        lost = true;
        failure = cause;
        announce();
    }

    /** Suspends until the next resume, or the loss. Returns whether it was a resume. */
    boolean awaitResume() {
        if (lost) {
            return false;
        }
        Future<Boolean> mine = Asyncio.getRunningLoop().createFuture();
        waiters = waiters != null ? waiters : new LinkedHashSet<>();
        Set<Future<Boolean>> line = waiters;
        line.add(mine);
        try {
            return mine.join();
        } finally {
            line.remove(mine);
        }
    }

    /** Suspends until the loss. */
    void awaitLoss() {
        while (!lost) {
            awaitResume();
        }
    }

    private void announce() {
        if (waiters != null) {
            waiters.forEach(waiter -> waiter.trySetResult(!lost));
            waiters = null;
        }
    }
}
