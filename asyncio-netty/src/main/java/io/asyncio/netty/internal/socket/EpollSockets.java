package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.repair.DatagramRoom;
import io.netty.channel.Channel;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.InternetProtocolFamily;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Channels on epoll. */
@SuppressWarnings("deprecation") // The successor of InternetProtocolFamily is not in 4.1.
final class EpollSockets extends NativeSockets {
    private EpollSockets() {}

    static Sockets create() {
        return new EpollSockets();
    }

    @Override
    public Channel newClient(SocketAddress remote) {
        return new EpollSocketChannel(familyOf(remote));
    }

    @Override
    public ServerChannel newServer(SocketAddress local) {
        return new EpollServerSocketChannel(familyOf(local));
    }

    @Override
    public Channel newUnixClient() {
        return new EpollDomainSocketChannel();
    }

    @Override
    public ServerChannel newUnixServer() {
        return new EpollServerDomainSocketChannel();
    }

    @Override
    public DatagramChannel newDatagram(InetSocketAddress local, boolean connected) {
        EpollDatagramChannel channel = new EpollDatagramChannel(familyOf(local));
        if (connected) {
            // Netty's plain read on a connected socket drops empty datagrams. Room for two makes it use recvmmsg.
            channel.config().setMaxDatagramPayloadSize(DatagramRoom.LARGEST_DATAGRAM);
        }
        return channel;
    }

    @Override
    public RecvByteBufAllocator datagramAllocator(DatagramChannel channel) {
        return Sockets.withRoomFor(DatagramRoom.LARGEST_DATAGRAM
                + ((EpollDatagramChannel) channel).config().getMaxDatagramPayloadSize());
    }

    private static InternetProtocolFamily familyOf(SocketAddress address) {
        return Sockets.isIpv6(address) ? InternetProtocolFamily.IPv6 : InternetProtocolFamily.IPv4;
    }
}
