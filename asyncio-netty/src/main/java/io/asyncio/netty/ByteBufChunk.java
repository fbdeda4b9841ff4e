package io.asyncio.netty;

import io.asyncio.internal.transport.Chunk;
import io.asyncio.net.Protocol;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** Input in a Netty buffer, which the wire releases. */
record ByteBufChunk(ByteBuf buffer) implements Chunk {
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
        if (protocol instanceof ByteBufProtocol zeroCopy) {
            zeroCopy.bufferReceived(buffer);
        } else {
            protocol.dataReceived(takeAll());
        }
    }
}
