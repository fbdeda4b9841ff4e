package io.asyncio.sync;

import io.asyncio.internal.scheduler.LoopBinding;

/** A fair count of permits, for limiting how many tasks do something at once. */
public final class AsyncSemaphore implements Holdable {
    private final LoopBinding binding = new LoopBinding();
    private final Waiters waiters = new Waiters();
    private final int bound;
    private int permits;

    /** Tasks that were given a permit and have not run yet. Nobody may overtake them. */
    private int granted;

    /** A semaphore with {@code permits} free. Releases may raise the count above that. */
    public AsyncSemaphore(int permits) {
        this(permits, Integer.MAX_VALUE);
    }

    private AsyncSemaphore(int permits, int bound) {
        if (permits < 0) {
            throw new IllegalArgumentException("An AsyncSemaphore needs 0 permits or more, not " + permits);
        }
        this.permits = permits;
        this.bound = bound;
    }

    /** A semaphore whose {@link #release} throws rather than raise the count above {@code permits}. */
    public static AsyncSemaphore bounded(int permits) {
        return new AsyncSemaphore(permits, permits);
    }

    @Override
    public void acquire() {
        binding.checkInTask("AsyncSemaphore.acquire");
        if (!isLocked()) {
            permits--;
            return;
        }
        Waiters.Ticket ticket = waiters.add();
        try {
            waiters.await(ticket);
        } catch (Throwable cancelled) {
            if (ticket.wasWoken()) {
                permits++;
            }
            throw cancelled;
        } finally {
            if (ticket.wasWoken()) {
                granted--;
            }
            grant(permits);
        }
    }

    @Override
    public void release() {
        binding.check("AsyncSemaphore.release");
        if (permits >= bound) {
            throw new IllegalStateException("This AsyncSemaphore was released more often than acquired: all " + bound
                    + " permits are free. Use hold(() -> ...) to pair the calls");
        }
        permits++;
        grant(1);
    }

    @Override
    public boolean isLocked() {
        return permits == 0 || granted > 0 || waiters.hasLive();
    }

    private void grant(int most) {
        for (int left = most; left > 0 && waiters.wakeNext(); left--) {
            permits--;
            granted++;
        }
    }

    @Override
    public String toString() {
        return "AsyncSemaphore[" + permits + " free, " + waiters + "]";
    }
}
