package io.asyncio.netty.internal.buffer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that a loop lends out again and again. Most buffers live only from a read to the copy for the protocol, or
 * from a flush to the kernel, and this spares them the allocator. A borrower releases it like any other.
 */
public final class SpareBuffer {
    /** A stalled connection may keep it for long. It is then left to that connection. */
    private static final int MOST_MISSES = 4096;

    private final int capacity;
    private @Nullable ByteBuf buffer;
    /** Whether the loan's reference came back uncounted, and so can serve for the next loan. */
    private boolean returned;

    private int misses;
    private boolean closed;

    public SpareBuffer(int capacity) {
        this.capacity = capacity;
    }

    /** An empty buffer with room for {@code size} bytes, or null if it is not free. */
    public @Nullable ByteBuf lend(ByteBufAllocator allocator, int size) {
        if (size > capacity || closed) {
            return null;
        }
        if (buffer == null) {
            buffer = allocator.ioBuffer(capacity, capacity);
        }
        if (buffer.refCnt() != ownReferences(buffer)) {
            if (++misses >= MOST_MISSES) {
                letGo();
            }
            return null;
        }
        ByteBuf lent = returned ? buffer : buffer.retain();
        returned = false;
        misses = 0;
        return lent.clear();
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean is(Object message) {
        return message == buffer;
    }

    /** Stands for the borrower's release, which would have the CPU finish the copy before it goes on. Returns whether it could. */
    @SuppressWarnings("ReferenceEquality")
    public boolean takeBack(Object message) {
        if (message != buffer || returned) {
            return false;
        }
        returned = true;
        return true;
    }

    public void close() {
        closed = true;
        letGo();
    }

    /** Netty releases a read's buffer itself if an error escapes the pipeline, even one that has come back. */
    private int ownReferences(ByteBuf held) {
        returned = returned && held.refCnt() > 1;
        return returned ? 2 : 1;
    }

    private void letGo() {
        if (buffer != null) {
            ReferenceCountUtil.safeRelease(buffer, ownReferences(buffer));
        }
        buffer = null;
        returned = false;
        misses = 0;
    }
}
