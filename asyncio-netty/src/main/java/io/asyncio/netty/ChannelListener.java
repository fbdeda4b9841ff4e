package io.asyncio.netty;

import io.asyncio.internal.transport.Listener;
import io.asyncio.internal.transport.Network;
import io.asyncio.internal.transport.Wire;
import io.asyncio.net.ServerOptions;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.net.SocketAddress;

/** The one handler of a listening channel. */
final class ChannelListener extends ChannelInboundHandlerAdapter implements Listener {
    private final ServerChannel channel;
    private final Sockets sockets;
    private final ServerOptions options;
    private final Owner owner;

    ChannelListener(ServerChannel channel, Sockets sockets, ServerOptions options, Owner owner) {
        this.channel = channel;
        this.sockets = sockets;
        this.options = options;
        this.owner = owner;
    }

    @Override
    public SocketAddress address() {
        return channel.localAddress();
    }

    @Override
    public void setAccepting(boolean accepting) {
        channel.config().setAutoRead(accepting);
    }

    @Override
    public void close() {
        sockets.closeListener(channel);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object child) {
        owner.accepted(new Child((Channel) child, options.keepAlive()));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        owner.acceptFailed(SocketFailures.normalise(cause));
    }

    private record Child(Channel channel, boolean keepAlive) implements Accepted {
        @Override
        public Wire open(Network network) throws IOException {
            ChannelWire wire = ((NettyNetwork) network).adopt(channel, keepAlive);
            wire.noteAddresses();
            return wire;
        }

        @Override
        public void refuse() {
            ChannelWire.resetOnClose(channel);
            channel.unsafe().closeForcibly();
        }
    }
}
