package io.asyncio.netty.internal.buffer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;

/**
 * A loop's small read buffers, for io_uring, which has the reads of a whole poll under way at once. Each is given away,
 * and kept in place of its last release. So no reference is counted, and the ones in use stay in the CPU's cache.
 */
public final class ShortReads {
    public static final int CAPACITY = 4096;
    private static final int MOST_KEPT = 256;

    private final ArrayDeque<ByteBuf> kept = new ArrayDeque<>(0);
    private boolean closed;

    public ByteBuf take(ByteBufAllocator allocator) {
        ByteBuf latest = kept.pollLast();
        return latest != null ? latest.clear() : allocator.ioBuffer(CAPACITY, CAPACITY);
    }

    /** Stands for the release of one that was {@linkplain #take taken}. */
    public void giveBack(ByteBuf buffer) {
        // If Netty has released it meanwhile, the allocator may have made another buffer of the same object.
        if (closed || kept.size() == MOST_KEPT || buffer.refCnt() != 1 || buffer.maxCapacity() != CAPACITY) {
            buffer.release();
        } else {
            kept.addLast(buffer);
        }
    }

    public void close() {
        closed = true;
        kept.forEach(ByteBuf::release);
        kept.clear();
    }
}
