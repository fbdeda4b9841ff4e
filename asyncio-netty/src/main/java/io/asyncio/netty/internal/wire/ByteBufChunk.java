package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Chunk;
import io.asyncio.net.Protocol;
import io.asyncio.netty.internal.buffer.Views;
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
    public ByteBuffer take(int count) {
        return take(buffer, count);
    }

    private static ByteBuffer take(ByteBuf buffer, int count) {
        ByteBuffer view = Views.of(buffer, count);
        buffer.skipBytes(count);
        return view;
    }

    @Override
    public byte[] takeAll() {
        return bytesOf(buffer);
    }

    static byte[] bytesOf(ByteBuf buffer) {
        return Chunk.bytesOf(take(buffer, buffer.readableBytes()));
    }

    @Override
    public void deliverTo(Protocol protocol) throws Exception {
        lent = zeroCopy.deliver(protocol, buffer);
        if (!lent) {
            protocol.dataReceived(takeAll());
        }
    }
}
