package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.repair.DatagramRoom;
import io.asyncio.netty.internal.repair.NettyVersion;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.concurrent.Executor;

/**
 * Makes the channels of one kind of Netty I/O. A socket has the family of its address: left to choose, both the JDK
 * and Netty would turn 0.0.0.0 into a socket that also listens on every IPv6 address.
 */
interface Sockets {
    int DATAGRAMS_PER_POLL = 16;

    Channel newClient(SocketAddress remote) throws IOException;

    ServerChannel newServer(SocketAddress local) throws IOException;

    Channel newUnixClient() throws IOException;

    ServerChannel newUnixServer() throws IOException;

    /** {@code address} as these channels take it. */
    SocketAddress unixAddress(UnixDomainSocketAddress address);

    DatagramChannel newDatagram(InetSocketAddress local, boolean connected) throws IOException;

    /** What lets {@code channel} read every datagram whole. Netty's default cuts them to 2048 bytes, without a word. */
    default RecvByteBufAllocator datagramAllocator(DatagramChannel channel) {
        return withRoomFor(DatagramRoom.LARGEST_DATAGRAM);
    }

    static RecvByteBufAllocator withRoomFor(int bytes) {
        return new FixedRecvByteBufAllocator(bytes).maxMessagesPerRead(DATAGRAMS_PER_POLL);
    }

    ChannelOption<Boolean> reusePort();

    /** What a new listener on {@code loop} is to be registered with. */
    default EventLoop loopFor(ServerChannel listener, EventLoop loop) {
        return loop;
    }

    /** Closes a listener so that its address is free on return, or else once what it gives {@code afterPoll} has run. */
    void closeListener(ServerChannel listener, Executor afterPoll);

    static Sockets of(EventLoop loop) {
        if (runsOn(loop, "nio.Nio")) {
            return new NioSockets();
        }
        if (runsOn(loop, "epoll.Epoll")) {
            return EpollSockets.create();
        }
        if (NettyVersion.HAS_IO_HANDLERS && runsOn(loop, "uring.IoUring")) {
            return UringSockets.create();
        }
        if (runsOn(loop, "kqueue.KQueue")) {
            return KQueueSockets.create();
        }
        throw new UnsupportedOperationException("Cannot open a socket on "
                + loop.getClass().getName() + ": attach to a loop that runs on NIO, epoll, io_uring or kqueue");
    }

    private static boolean runsOn(EventLoop loop, String kind) {
        String prefix = "io.netty.channel." + kind;
        return NettyVersion.HAS_IO_HANDLERS
                ? NettyVersion.takes(loop, prefix + "IoHandle")
                : loop.getClass().getName().equals(prefix + "EventLoop");
    }

    static boolean isIpv4Wildcard(SocketAddress address) {
        return address instanceof InetSocketAddress inet
                && !isIpv6(inet)
                && inet.getAddress().isAnyLocalAddress();
    }

    static boolean isIpv6(SocketAddress address) {
        return address instanceof InetSocketAddress inet && inet.getAddress() instanceof Inet6Address;
    }
}
