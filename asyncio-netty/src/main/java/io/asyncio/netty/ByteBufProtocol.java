package io.asyncio.netty;

import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.internal.wire.ChannelWire;
import io.asyncio.netty.internal.wire.NettyParcel;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/**
 * A protocol that receives and writes Netty's buffers without a copy, at the price of minding reference counts. Flow
 * control and ordering are as for any protocol. An echo is {@code ByteBufProtocol.write(transport, data.retain())}.
 */
public interface ByteBufProtocol extends Protocol {
    /** Bytes arrived. The buffer is released when this returns, so retain it to keep it or to write it. */
    void bufferReceived(ByteBuf data) throws Exception;

    /** Wraps {@code data} for {@link #bufferReceived}. Input that had to wait, as during a pause, comes this way. */
    @Override
    default void dataReceived(byte[] data) throws Exception {
        ByteBuf wrapped = Unpooled.wrappedBuffer(data);
        try {
            bufferReceived(wrapped);
        } finally {
            wrapped.release();
        }
    }

    /**
     * Writes {@code data}, in order with the transport's other writes, and takes over one reference to it whatever
     * happens. Do not change it afterwards. To send one buffer to many peers, give each a
     * {@code retainedDuplicate()}. A transport that is not on a Netty channel gets a copy.
     */
    static void write(Transport transport, ByteBuf data) {
        if (transport instanceof StreamTransport stream && stream.wire() instanceof ChannelWire) {
            stream.write(new NettyParcel.Ready(data));
            return;
        }
        try {
            transport.write(ByteBufUtil.getBytes(data));
        } finally {
            data.release();
        }
    }
}
