package io.asyncio.internal.scheduler;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A loop's time, in nanoseconds from an origin of the clock's choice. */
public interface Clock {
    /** The deadline that never comes, and the wait that never ends. */
    long NEVER = Long.MAX_VALUE;

    /** Real time, counted from the first use of this library. */
    Clock SYSTEM = new Clock() {
        private final long origin = System.nanoTime();

        @Override
        public long now() {
            return System.nanoTime() - origin;
        }

        @Override
        public long idleUntil(long deadline) {
            return deadline == NEVER ? NEVER : Math.max(0, Math.max(0, deadline) - now());
        }
    };

    /** May be called from any thread. */
    long now();

    /** Told that the loop has nothing to do before {@code deadline}; returns the real nanoseconds to wait. */
    long idleUntil(long deadline);

    /** Adds without overflow: a sum out of range is the nearest end of the range. */
    static long plus(long time, Duration delay) {
        long nanos = TimeUnit.NANOSECONDS.convert(delay);
        long sum = time + nanos;
        boolean overflowed = ((time ^ sum) & (nanos ^ sum)) < 0;
        return overflowed ? (nanos > 0 ? NEVER : Long.MIN_VALUE) : sum;
    }
}
