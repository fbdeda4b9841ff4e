package io.asyncio.netty.internal.buffer;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory through which a loop's bytes go to a socket. It is likely to be in the CPU's cache, and since
 * it is never left in a queue, nobody counts references to it.
 */
public final class Staging {
    private @Nullable ByteBuf memory;
    private @Nullable ByteBuffer view;
    private long address;
    private boolean closed;

    public boolean isOpen() {
        return !closed;
    }

    /** While it {@link #isOpen}: empties it, for up to {@link Wire#MAX_CHUNK} bytes. */
    public ByteBuffer clear(ChannelHandlerContext ctx) {
        if (view == null) {
            memory = ctx.alloc().directBuffer(Wire.MAX_CHUNK, Wire.MAX_CHUNK);
            address = memory.hasMemoryAddress() ? memory.memoryAddress() : 0;
            view = memory.nioBuffer(0, Wire.MAX_CHUNK).slice();
        }
        return view.clear();
    }

    public ByteBuffer view() {
        return requireNonNull(view);
    }

    /** 0 if Netty cannot tell. */
    public long address() {
        return address;
    }

    public void close() {
        closed = true;
        view = null;
        if (memory != null) {
            memory.release();
            memory = null;
        }
    }
}
