package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.transport.PacketTransport;
import io.asyncio.net.DatagramProtocol;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.socket.DatagramChannel;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramProtocol} on a host's datagram channel. */
final class DatagramGuest implements Guest {
    private final DatagramProtocol protocol;
    private @Nullable PacketTransport transport;
    private boolean hostAutoRead;

    DatagramGuest(DatagramProtocol protocol) {
        this.protocol = requireNonNull(protocol, "protocol");
    }

    @Override
    public ChannelInboundHandler arrive(NettyLoop loop, ChannelHandlerContext ctx, @Nullable ProxyHeader header) {
        if (!(ctx.channel() instanceof DatagramChannel)) {
            throw new IllegalStateException(protocol.getClass().getName() + " is for datagrams, but " + ctx.channel()
                    + " is not a DatagramChannel; give ProtocolHandler a Protocol");
        }
        ChannelConfig config = ctx.channel().config();
        hostAutoRead = config.isAutoRead();
        DatagramChannelWire.configure(config);
        DatagramChannelWire wire = new DatagramChannelWire(loop.io.scheduler(), loop.network.spareForWrites);
        wire.handlerAdded(ctx);
        transport = PacketTransport.open(loop.io, wire, protocol);
        transport.startReading();
        return wire;
    }

    @Override
    public void leave(ChannelHandlerContext ctx) {
        requireNonNull(transport).leave();
        ctx.channel().config().setAutoRead(hostAutoRead);
    }
}
