package io.asyncio.internal.transport;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Input that has left the wire and that the protocol cannot have yet, and then the end of the stream. */
final class Inbound {
    /** Why nothing may be delivered. */
    enum Hold {
        /** Whoever asked for the connection does not have it yet. */
        STARTING(1),
        PAUSE(2),
        INTERLUDE(4);

        final int bit;

        Hold(int bit) {
            this.bit = bit;
        }
    }

    /** Most connections never need one. */
    private @Nullable ArrayDeque<Arrival> line;

    private End end = End.NONE;

    // Each read asks for these, so they are here, and not a cache miss away in a collection.
    private int holds = Hold.STARTING.bit;
    private long footprint;

    /** Returns whether that is a change. */
    boolean hold(Hold reason, boolean held) {
        int before = holds;
        holds = held ? holds | reason.bit : holds & ~reason.bit;
        return holds != before;
    }

    boolean isHeld() {
        return holds != 0;
    }

    boolean isHeldBy(Hold reason) {
        return (holds & reason.bit) != 0;
    }

    boolean isEmpty() {
        return footprint == 0;
    }

    long footprint() {
        return footprint;
    }

    void add(Arrival lent) {
        footprint += lent.footprint() + Arrival.OVERHEAD;
        line().addLast(lent.keep());
    }

    /** Puts what remains of a chunk ahead of the rest. */
    void putBack(Chunk lent) {
        footprint += lent.footprint() + Arrival.OVERHEAD;
        line().addFirst(lent.keep());
    }

    /** The first piece, and if {@code merge} as many of the next chunks as fit into one read. */
    Arrival take(boolean merge) {
        ArrayDeque<Arrival> waiting = line();
        int count = 0;
        long length = 0;
        for (Arrival next : waiting) {
            boolean joins = merge && next instanceof Chunk && length + next.size() <= Wire.MAX_CHUNK;
            if (count == 0 || joins) {
                count++;
                length += next.footprint();
            }
            if (!joins) {
                break;
            }
        }
        footprint -= length + (long) count * Arrival.OVERHEAD;
        if (count == 1) {
            return waiting.removeFirst();
        }
        ByteBuffer merged = ByteBuffer.allocate((int) length);
        while (count-- > 0) {
            Chunk chunk = (Chunk) waiting.removeFirst();
            merged.put(chunk.take(chunk.remaining()));
        }
        return new ArrayChunk(merged.array());
    }

    List<Arrival> takeAll() {
        List<Arrival> all = line == null ? List.of() : List.copyOf(line);
        line = null;
        footprint = 0;
        return all;
    }

    private ArrayDeque<Arrival> line() {
        line = line != null ? line : new ArrayDeque<>(0);
        return line;
    }

    void addEnd() {
        end = end.added();
    }

    /** Whether the peer's end has come, delivered or not. */
    boolean hasEnd() {
        return end != End.NONE;
    }

    boolean isEndWaiting() {
        return end == End.WAITING;
    }

    void takeEnd() {
        end = End.PASSED;
    }
}
