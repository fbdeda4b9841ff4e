package io.asyncio.netty;

import io.asyncio.ErrorReport;
import io.asyncio.EventLoop;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.DatagramWire;
import io.asyncio.internal.transport.PacketTransport;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramWire} at the end of a datagram channel's pipeline, whether the channel is ours or a host's. */
final class DatagramChannelWire extends ChannelInboundHandlerAdapter implements DatagramWire, Sender.Observer {
    static final int LARGEST_DATAGRAM = 64 * 1024;
    private static final int DATAGRAMS_PER_POLL = 16;

    private final Scheduler scheduler;
    private final SpareBuffer spareForWrites;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private Sender sender;

    @SuppressWarnings("NullAway.Init") // Set by attach, before the transport can ask.
    private InetSocketAddress localAddress;

    private @Nullable InetSocketAddress remoteAddress;
    private @Nullable PacketTransport transport;

    DatagramChannelWire(Scheduler scheduler, SpareBuffer spareForWrites) {
        this.spareForWrites = spareForWrites;
        this.scheduler = scheduler;
    }

    /** By default Netty cuts datagrams to 2048 bytes, without a word. */
    @SuppressWarnings("deprecation") // newHandle's result; its successor has no guess of its own.
    static void configure(ChannelConfig config) {
        if (config.getRecvByteBufAllocator().newHandle().guess() < LARGEST_DATAGRAM) {
            config.setRecvByteBufAllocator(
                    new FixedRecvByteBufAllocator(LARGEST_DATAGRAM).maxMessagesPerRead(DATAGRAMS_PER_POLL));
        }
    }

    @Override
    public void attach(PacketTransport attached) {
        transport = attached;
        localAddress = channel().localAddress();
        remoteAddress = channel().remoteAddress();
    }

    private DatagramChannel channel() {
        return (DatagramChannel) ctx.channel();
    }

    @Override
    public void send(byte[] data, InetSocketAddress recipient) {
        if (data.length == 0 && remoteAddress != null && channel() instanceof NioDatagramChannel) {
            sendEmptyFromTwin(recipient);
        } else {
            ByteBuf content = sender.allocate(data.length).writeBytes(data);
            sender.send(new DatagramPacket(content, recipient), data.length, true);
        }
    }

    /** A connected JDK socket claims to send an empty datagram, and does not. An unconnected one at its address does. */
    private void sendEmptyFromTwin(InetSocketAddress recipient) {
        boolean reusable = channel().config().isReuseAddress();
        try (var twin = java.nio.channels.DatagramChannel.open(NioSockets.familyOf(localAddress))) {
            channel().config().setReuseAddress(true);
            twin.setOption(StandardSocketOptions.SO_REUSEADDR, true)
                    .bind(localAddress)
                    .send(ByteBuffer.allocate(0), recipient);
        } catch (IOException failure) {
            sendFailed(failure);
        } finally {
            channel().config().setReuseAddress(reusable);
        }
    }

    @Override
    public void setReading(boolean reading) {
        channel().config().setAutoRead(reading);
    }

    @Override
    public long inFlight() {
        return sender.inFlight();
    }

    @Override
    public void abort() {
        ctx.close();
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        return type.isInstance(channel()) ? type.cast(channel()) : null;
    }

    @Override
    public void sent() {
        if (transport != null) {
            transport.sent();
        }
    }

    @Override
    public void sendFailed(Throwable cause) {
        exceptionCaught(ctx, cause);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        sender = new Sender(added, spareForWrites, this);
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        try {
            if (!(message instanceof DatagramPacket packet)) {
                exceptionCaught(
                        ctx,
                        new IllegalStateException("A DatagramProtocol takes DatagramPackets, but the pipeline of "
                                + channel() + " gave it a " + message.getClass().getName()
                                + ". Consume that in a handler before it"));
            } else if (transport != null) {
                transport.received(new ByteBufChunk(packet.content()).takeAll(), packet.sender());
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        if (SocketFailures.normalise(cause) instanceof IOException error && transport != null) {
            transport.errorReceived(error);
        } else {
            ((EventLoop) scheduler.loop())
                    .callExceptionHandler(ErrorReport.of("The pipeline of " + channel() + " failed", cause));
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        if (transport != null) {
            transport.wireEnded(null);
        }
    }
}
