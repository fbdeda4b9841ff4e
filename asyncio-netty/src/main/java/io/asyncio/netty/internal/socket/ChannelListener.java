package io.asyncio.netty.internal.socket;

import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.backend.Network;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Owner;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.Executor;

/** The one handler of a listening channel. */
final class ChannelListener extends ChannelInboundHandlerAdapter implements Listener {
    private final ServerChannel channel;
    private final SocketAddress wanted;
    private final Sockets sockets;
    private final ServerOptions options;
    private final Owner owner;
    private final Executor afterPoll;

    ChannelListener(
            ServerChannel channel,
            SocketAddress wanted,
            Sockets sockets,
            ServerOptions options,
            Owner owner,
            Executor afterPoll) {
        this.channel = channel;
        this.wanted = wanted;
        this.sockets = sockets;
        this.options = options;
        this.owner = owner;
        this.afterPoll = afterPoll;
    }

    @Override
    public SocketAddress address() {
        SocketAddress bound = channel.localAddress();
        return Sockets.isIpv4Wildcard(wanted)
                ? new InetSocketAddress(
                        ((InetSocketAddress) wanted).getAddress(), ((InetSocketAddress) bound).getPort())
                : bound;
    }

    @Override
    public void setAccepting(boolean accepting) {
        channel.config().setAutoRead(accepting);
    }

    @Override
    public void close() {
        sockets.closeListener(channel, afterPoll);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object child) {
        Child client = new Child((Channel) child, options);
        // Where Netty offers no choice of family, 0.0.0.0 listens on IPv6 too.
        if (Sockets.isIpv4Wildcard(wanted) && Sockets.isIpv6(client.channel.remoteAddress())) {
            client.refuse();
        } else {
            owner.accepted(client);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        owner.acceptFailed(SocketFailures.normalise(cause));
    }

    private record Child(Channel channel, ServerOptions options) implements Accepted {
        @Override
        public Wire open(Network network) throws IOException {
            return ((NettyNetwork) network).adopt(channel, options.socketOptions(), options.stallTimeout());
        }

        @Override
        public void refuse() {
            try {
                channel.config().setOption(ChannelOption.SO_LINGER, 0);
            } catch (ChannelException closedAlready) {
                // Then there is nothing left to reset.
            }
            channel.unsafe().closeForcibly();
        }
    }
}
