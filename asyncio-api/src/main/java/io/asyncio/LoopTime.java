package io.asyncio;

import io.asyncio.internal.scheduler.Clock;
import java.time.Duration;

/**
 * A moment on a loop's monotonic clock. Arithmetic stops at the ends of the range, about 292 years away, instead of
 * overflowing; a deadline at the far end never comes.
 *
 * @param nanos nanoseconds from the clock's origin
 */
public record LoopTime(long nanos) implements Comparable<LoopTime> {
    /** The moment that is {@code delay} later. */
    public LoopTime plus(Duration delay) {
        return new LoopTime(Clock.plus(nanos, delay));
    }

    /** How long after {@code earlier} this is; negative if it is before. */
    public Duration since(LoopTime earlier) {
        return Duration.ofNanos(nanos).minusNanos(earlier.nanos);
    }

    /** Whether this comes before {@code other}. */
    public boolean isBefore(LoopTime other) {
        return nanos < other.nanos;
    }

    @Override
    public int compareTo(LoopTime other) {
        return Long.compare(nanos, other.nanos);
    }
}
