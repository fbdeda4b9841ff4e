package io.asyncio.internal.scheduler;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The figures of one loop that nothing else keeps. Thread-safe. */
public final class Gauges {
    public final AtomicInteger connections = new AtomicInteger();
    public final AtomicLong unsentBytes = new AtomicLong();

    private final AtomicBoolean probing = new AtomicBoolean();
    private volatile long probeSentAt;
    private volatile long lastLag;

    Gauges() {}

    /** Probes only when asked, so that a loop that nobody watches is never woken for it. */
    public long lagNanos(Scheduler scheduler) {
        if (!scheduler.isRunning()) {
            return 0;
        }
        long now = System.nanoTime();
        long last = lastLag;
        if (probing.get()) {
            return Math.max(last, now - probeSentAt);
        }
        probeSentAt = now;
        if (probing.compareAndSet(false, true)) {
            scheduler.submit(Job.of(() -> {
                lastLag = System.nanoTime() - now;
                probing.set(false);
            }));
        }
        return last;
    }
}
