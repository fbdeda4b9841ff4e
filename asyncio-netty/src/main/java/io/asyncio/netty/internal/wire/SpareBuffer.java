package io.asyncio.netty.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/**
 * One buffer that a loop lends out again and again. Most buffers live only from a read to the copy for the protocol, or
 * from a flush to the kernel, and this spares them the allocator. A borrower releases it like any other.
 */
final class SpareBuffer {
    /** A stalled connection may keep it for long. It is then left to that connection. */
    private static final int MOST_MISSES = 4096;

    private final int capacity;
    private @Nullable ByteBuf spare;
    private int misses;
    private boolean closed;

    SpareBuffer(int capacity) {
        this.capacity = capacity;
    }

    /** An empty buffer with room for {@code size} bytes: the spare if that is free, or else a new one. */
    ByteBuf lend(ByteBufAllocator allocator, int size) {
        if (size > capacity || closed) {
            return allocator.ioBuffer(size);
        }
        if (spare == null) {
            spare = allocator.ioBuffer(capacity, capacity);
        }
        if (spare.refCnt() == 1) {
            misses = 0;
            return spare.clear().retain();
        }
        if (++misses == MOST_MISSES) {
            letGo();
        }
        return allocator.ioBuffer(size);
    }

    boolean is(Object message) {
        return message == spare;
    }

    void close() {
        closed = true;
        letGo();
    }

    private void letGo() {
        if (spare != null) {
            spare.release();
            spare = null;
        }
    }
}
