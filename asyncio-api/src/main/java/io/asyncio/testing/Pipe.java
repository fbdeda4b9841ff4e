package io.asyncio.testing;

import io.asyncio.internal.scheduler.Clock;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** One direction of a connection: the bytes that are on their way or unread, and then how it ends. */
final class Pipe {
    private record Segment(ByteBuffer bytes, long arrival) {}

    private final ArrayDeque<Segment> segments = new ArrayDeque<>();
    private int size;
    private long lastArrival;
    private long eofArrival = Clock.NEVER;
    private long resetArrival = Clock.NEVER;

    int size() {
        return size;
    }

    void add(ByteBuffer bytes, long arrival) {
        size += bytes.remaining();
        segments.add(new Segment(bytes, inOrder(arrival)));
    }

    void addEof(long arrival) {
        if (!hasEnd()) {
            eofArrival = inOrder(arrival);
        }
    }

    void addReset(long arrival) {
        resetArrival = Math.min(resetArrival, inOrder(arrival));
    }

    private long inOrder(long arrival) {
        lastArrival = Math.max(lastArrival, arrival);
        return lastArrival;
    }

    private boolean hasEnd() {
        return endsInEof() || resetArrival != Clock.NEVER;
    }

    /** Whether a reader finds an orderly end. A reset that follows it shows only to a writer. */
    boolean endsInEof() {
        return eofArrival != Clock.NEVER;
    }

    long resetArrival() {
        return resetArrival;
    }

    /** When a reader next finds something. */
    long nextArrival() {
        return segments.isEmpty() ? Math.min(eofArrival, resetArrival) : segments.element().arrival;
    }

    /** Takes up to {@code most} of the bytes that have arrived by {@code now}. */
    byte[] take(int most, long now) {
        int count = 0;
        for (Segment segment : segments) {
            if (count == most || segment.arrival > now) {
                break;
            }
            count = Math.min(most, count + segment.bytes.remaining());
        }
        byte[] taken = new byte[count];
        for (int filled = 0; filled < count; ) {
            ByteBuffer head = segments.element().bytes;
            int length = Math.min(count - filled, head.remaining());
            head.get(taken, filled, length);
            filled += length;
            if (!head.hasRemaining()) {
                segments.remove();
            }
        }
        size -= count;
        return taken;
    }

    void discardBytes() {
        segments.clear();
        size = 0;
    }
}
