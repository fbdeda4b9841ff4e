package io.asyncio.netty.internal.wire;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory through which a loop's bytes go to an {@link Outlet}. It is likely to be in the CPU's cache, and since
 * it is never left in a queue, nobody counts references to it.
 */
final class Staging {
    private @Nullable ByteBuf memory;
    private @Nullable ByteBuffer view;
    private long address;
    private boolean closed;

    boolean isOpen() {
        return !closed;
    }

    /** While it {@link #isOpen}: empties it, for up to {@link Wire#MAX_CHUNK} bytes. */
    ByteBuffer clear(ByteBufAllocator allocator) {
        if (view == null) {
            memory = allocator.directBuffer(Wire.MAX_CHUNK, Wire.MAX_CHUNK);
            address = memory.hasMemoryAddress() ? memory.memoryAddress() : 0;
            view = memory.nioBuffer(0, Wire.MAX_CHUNK).slice();
        }
        return view.clear();
    }

    ByteBuffer view() {
        return requireNonNull(view);
    }

    /** 0 if Netty cannot tell. */
    long address() {
        return address;
    }

    void close() {
        closed = true;
        view = null;
        if (memory != null) {
            memory.release();
            memory = null;
        }
    }
}
