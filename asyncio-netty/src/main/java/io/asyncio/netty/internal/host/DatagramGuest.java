package io.asyncio.netty.internal.host;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.transport.PacketTransport;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.ReceivedDatagram;
import io.asyncio.netty.internal.repair.DatagramRoom;
import io.asyncio.netty.internal.wire.DatagramChannelWire;
import io.asyncio.netty.internal.wire.WireKit;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramProtocol} on a host's datagram channel. */
public final class DatagramGuest implements Guest {
    private final DatagramProtocol protocol;
    private Runnable giveBack = () -> {};

    public DatagramGuest(DatagramProtocol protocol) {
        this.protocol = requireNonNull(protocol, "protocol");
    }

    @Override
    public ChannelInboundHandler arrive(WireKit kit, ChannelHandlerContext ctx, @Nullable ProxyHeader header) {
        if (!(ctx.channel() instanceof io.netty.channel.socket.DatagramChannel)) {
            throw new IllegalStateException(protocol.getClass().getName() + " is for datagrams, but " + ctx.channel()
                    + " is not a DatagramChannel; give ProtocolHandler a Protocol");
        }
        ChannelConfig config = ctx.channel().config();
        boolean autoRead = config.isAutoRead();
        ByteBufAllocator allocator = config.getAllocator();
        // A round of reads that is under way has the host's allocator in hand, so it must end before ours begin.
        config.setAllocator(new DatagramRoom(ctx.channel())).setAutoRead(false);
        DatagramChannelWire wire = new DatagramChannelWire(kit);
        wire.handlerAdded(ctx);
        PacketTransport transport = new PacketTransport(kit.scheduler(), wire);
        giveBack = () -> {
            List<Arrival> unread = transport.isClosing() ? List.of() : transport.takeUnread();
            transport.leave();
            config.setAllocator(allocator);
            Guest.passOn(
                    unread.stream()
                            .map(arrival -> asNettys(arrival, wire.localAddress()))
                            .toList(),
                    ctx);
            config.setAutoRead(autoRead);
        };
        transport.open(protocol);
        ctx.executor().execute(transport::startReading);
        return wire;
    }

    private static Object asNettys(Arrival arrival, InetSocketAddress local) {
        Object value = ((Message) arrival).value();
        return value instanceof ReceivedDatagram datagram
                ? new DatagramPacket(
                        Unpooled.wrappedBuffer(datagram.data()), local, (InetSocketAddress) datagram.sender())
                : value;
    }

    @Override
    public void leave(ChannelHandlerContext ctx) {
        giveBack.run();
    }
}
