package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.os.EmptyDatagram;
import io.asyncio.internal.os.Platform;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramWire} at the end of a datagram channel's pipeline, whether the channel is ours or a host's. */
public final class DatagramChannelWire extends ChannelInboundHandlerAdapter implements DatagramWire {
    private final WireKit kit;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Set by attach, before the transport can ask.
    private Sender sender;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private InetSocketAddress localAddress;

    private @Nullable InetSocketAddress remoteAddress;
    private @Nullable WireEvents events;

    public DatagramChannelWire(WireKit kit) {
        this.kit = kit;
    }

    @Override
    public void attach(WireEvents attached) {
        events = attached;
        sender = new Sender(ctx, kit, attached, null);
        sender.share();
        localAddress = channel().localAddress();
        remoteAddress = channel().remoteAddress();
    }

    private DatagramChannel channel() {
        return (DatagramChannel) ctx.channel();
    }

    @Override
    public void send(byte[] data, InetSocketAddress recipient) {
        if (isOutOfReach(recipient)) {
            exceptionCaught(
                    ctx,
                    new SocketException("Cannot send to the IPv6 address " + Addresses.show(recipient)
                            + " from an IPv4 endpoint; open the endpoint on ::"));
        } else if (data.length == 0 && remoteAddress != null && channel() instanceof NioDatagramChannel nio) {
            sendEmpty(nio);
        } else {
            ByteBuf content = sender.allocate(data.length).writeBytes(data);
            sender.send(takesRecipient() ? new DatagramPacket(content, recipient) : content, data.length, true);
        }
    }

    /** Each back end and version of Netty refuses this in a way of its own. */
    private boolean isOutOfReach(InetSocketAddress recipient) {
        return recipient.getAddress() instanceof Inet6Address
                && localAddress != null
                && localAddress.getAddress() instanceof Inet4Address;
    }

    /** On the BSDs a connected socket refuses a send that names an address, even its peer's. The JDK leaves it out. */
    private boolean takesRecipient() {
        return Platform.IS_LINUX || remoteAddress == null || channel() instanceof NioDatagramChannel;
    }

    private void sendEmpty(NioDatagramChannel connected) {
        try {
            EmptyDatagram.sendToPeerOf(
                    (java.nio.channels.DatagramChannel) connected.unsafe().ch());
        } catch (IOException failure) {
            exceptionCaught(ctx, failure);
        }
    }

    @Override
    public void setReading(boolean reading) {
        if (reading != channel().config().isAutoRead()) {
            channel().config().setAutoRead(reading);
        }
    }

    @Override
    public long inFlight() {
        return sender.inFlight();
    }

    @Override
    public void end(Ending how, boolean peerIsSending) {
        if (how != Ending.LEAVE) {
            ctx.close();
            kit.expectClose(ctx.channel());
        }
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
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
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
            } else if (events != null) {
                events.received(Message.datagram(ByteBufChunk.bytesOf(packet.content()), packet.sender()), false);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        if (SocketFailures.normalise(cause) instanceof IOException error && events != null) {
            events.sendFailed(error);
        } else {
            kit.scheduler.report("The pipeline of " + channel() + " failed", cause);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        if (events != null) {
            events.wireEnded(null);
        }
    }
}
