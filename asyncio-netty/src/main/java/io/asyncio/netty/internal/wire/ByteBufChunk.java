package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Chunk;
import io.asyncio.net.Protocol;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** Input in a Netty buffer, which the wire releases. */
final class ByteBufChunk implements Chunk {
    private final ByteBuf buffer;
    private final WireKit.ZeroCopy zeroCopy;
    private boolean lent;

    ByteBufChunk(ByteBuf buffer, WireKit.ZeroCopy zeroCopy) {
        this.buffer = buffer;
        this.zeroCopy = zeroCopy;
    }

    /** Whether the protocol got the buffer itself, and so may keep it. */
    boolean wasLent() {
        return lent;
    }

    @Override
    public int remaining() {
        return buffer.readableBytes();
    }

    @Override
    public void moveTo(ByteBuffer target, int count) {
        int limit = target.limit();
        buffer.readBytes(target.limit(target.position() + count));
        target.limit(limit);
    }

    @Override
    public byte[] takeAll() {
        return bytesOf(buffer);
    }

    static byte[] bytesOf(ByteBuf buffer) {
        byte[] bytes = new byte[buffer.readableBytes()];
        if (buffer.isDirect() && buffer.nioBufferCount() == 1) {
            // Without Unsafe, readBytes would make a new view of the memory each time.
            buffer.internalNioBuffer(buffer.readerIndex(), bytes.length).get(bytes);
            buffer.skipBytes(bytes.length);
        } else {
            buffer.readBytes(bytes);
        }
        return bytes;
    }

    @Override
    public void deliverTo(Protocol protocol) throws Exception {
        lent = zeroCopy.deliver(protocol, buffer);
        if (!lent) {
            protocol.dataReceived(takeAll());
        }
    }
}
