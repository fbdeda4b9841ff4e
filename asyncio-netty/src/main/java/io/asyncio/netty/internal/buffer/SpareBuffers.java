package io.asyncio.netty.internal.buffer;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Buffers that a loop lends out again and again, in turn. Most buffers live only from a read to the copy for the protocol,
 * or from a flush to the kernel, and this spares them the allocator. A borrower releases one like any other.
 */
public final class SpareBuffers {
    /** A stalled connection may keep one for long. It is then left to that connection. */
    private static final int MOST_MISSES = 4096;

    private final int capacity;
    private final int most;

    /** In the order in which they were lent, but for the last. */
    private final ArrayDeque<ByteBuf> earlier = new ArrayDeque<>(0);

    private @Nullable ByteBuf last;

    /** Whether the loan's reference to the last came back uncounted, and so can serve for the next loan. */
    private boolean returned;

    private int misses;
    private boolean closed;

    public SpareBuffers(int capacity, int most) {
        this.capacity = capacity;
        this.most = most;
    }

    /** An empty buffer with room for {@code size} bytes, or null if none is free. */
    public @Nullable ByteBuf lend(ByteBufAllocator allocator, int size) {
        if (size > capacity || closed) {
            return null;
        }
        if (returned) {
            returned = false;
            if (requireNonNull(last).refCnt() == 2) {
                return last.clear();
            }
            last.release();
        }
        if (last == null || last.refCnt() != 1) {
            ByteBuf next = takeAnother(allocator);
            if (next == null) {
                return null;
            }
            if (last != null) {
                earlier.addLast(last);
            }
            last = next;
        }
        misses = 0;
        return last.clear().retain();
    }

    private @Nullable ByteBuf takeAnother(ByteBufAllocator allocator) {
        ByteBuf oldest = earlier.peekFirst();
        if (oldest != null && oldest.refCnt() == 1) {
            return earlier.removeFirst();
        }
        if (last == null || earlier.size() + 1 < most) {
            return allocator.ioBuffer(capacity, capacity);
        }
        if (++misses >= MOST_MISSES) {
            letOldestGo();
        }
        return null;
    }

    public boolean isLastLent(Object message) {
        return message == last;
    }

    /** Stands for the borrower's release, which would have the CPU finish the copy before it goes on. Returns whether it could. */
    public boolean takeBack(Object message) {
        if (message != last || returned) {
            return false;
        }
        returned = true;
        return true;
    }

    public void close() {
        closed = true;
        if (returned) {
            returned = false;
            requireNonNull(last).release();
        }
        while (last != null) {
            letOldestGo();
        }
    }

    private void letOldestGo() {
        if (!earlier.isEmpty()) {
            earlier.removeFirst().release();
        } else if (last != null) {
            last.release();
            last = null;
        }
    }
}
