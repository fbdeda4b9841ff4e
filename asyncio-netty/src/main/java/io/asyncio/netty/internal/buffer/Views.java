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

    /**
     * The same bytes and the same count of references, with an index and a view that nobody else uses. A buffer that has
     * other holders, or is a wrapper such as an unreleasable one, may be on its way to other peers from other loops.
     */
    public static ByteBuf unshared(ByteBuf buffer) {
        int holders = buffer.refCnt();
        return holders > 1 || (holders == 1 && buffer.unwrap() != null) ? buffer.slice() : buffer;
    }

    /** As {@link #of(ByteBuf, int)}, for all that is readable. */
    public static ByteBuffer of(ByteBuf buffer) {
        return of(buffer, buffer.readableBytes());
    }
}
