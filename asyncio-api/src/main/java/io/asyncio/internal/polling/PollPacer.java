package io.asyncio.internal.polling;

/**
 * Spares a busy loop most of its polls, each of which costs as much as several switches. Passes that touch no I/O run
 * back to back for some microseconds, so a program that talks to itself sees the order that it would with every poll.
 * The gap grows only while the sockets are quiet, so a prompt reply is heard promptly.
 */
public final class PollPacer {
    private static final long SHORTEST_GAP_NANOS = 8_000;
    private static final long LONGEST_GAP_NANOS = 64_000;

    /** Reading the clock costs as much as a short pass. */
    private static final int PASSES_PER_LOOK = 4;

    private boolean touched;
    private int skipped;
    private long polledAt = System.nanoTime();
    private long gap = SHORTEST_GAP_NANOS;

    /** Something was sent, received, opened or closed, or may have been. The next poll is not skipped. */
    public void noteIo() {
        touched = true;
    }

    public void polled() {
        skipped = 0;
        polledAt = System.nanoTime();
    }

    /** Between two passes. If this returns false, the caller polls. */
    public boolean skips() {
        if (touched) {
            touched = false;
            gap = SHORTEST_GAP_NANOS;
            return false;
        }
        if (skipped++ % PASSES_PER_LOOK != 0 || System.nanoTime() - polledAt < gap) {
            return true;
        }
        gap = Math.min(gap + gap / 4, LONGEST_GAP_NANOS);
        return false;
    }
}
