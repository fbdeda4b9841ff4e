package io.asyncio.netty.internal.buffer;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** Shows a Netty buffer's bytes to the JDK. Without Unsafe, Netty's own reads would make a new view each time. */
public final class Views {
    private Views() {}

    /** The first {@code count} readable bytes, until the next call on {@code buffer}. It moves no index. */
    public static ByteBuffer of(ByteBuf buffer, int count) {
        int start = buffer.readerIndex();
        return buffer.nioBufferCount() == 1 ? buffer.internalNioBuffer(start, count) : buffer.nioBuffer(start, count);
    }

    /** As {@link #of(ByteBuf, int)}, for all that is readable. */
    public static ByteBuffer of(ByteBuf buffer) {
        return of(buffer, buffer.readableBytes());
    }
}
