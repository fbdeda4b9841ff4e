package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.repair.KQueueEmptyDatagrams;
import io.netty.channel.Channel;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.kqueue.KQueueDatagramChannel;
import io.netty.channel.kqueue.KQueueDomainSocketChannel;
import io.netty.channel.kqueue.KQueueServerDomainSocketChannel;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.socket.DatagramChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Channels on a host's kqueue loop. */
final class KQueueSockets extends NativeSockets {
    private KQueueSockets() {}

    static Sockets create() {
        return new KQueueSockets();
    }

    @Override
    public Channel newClient(SocketAddress remote) {
        return new KQueueSocketChannel();
    }

    @Override
    public ServerChannel newServer(SocketAddress local) {
        return new KQueueServerSocketChannel();
    }

    @Override
    public Channel newUnixClient() {
        return new KQueueDomainSocketChannel();
    }

    @Override
    public ServerChannel newUnixServer() {
        return new KQueueServerDomainSocketChannel();
    }

    @Override
    public DatagramChannel newDatagram(InetSocketAddress local, boolean connected) {
        return new KQueueDatagramChannel();
    }

    @Override
    public RecvByteBufAllocator datagramAllocator(DatagramChannel channel) {
        return new KQueueEmptyDatagrams(channel, super.datagramAllocator(channel));
    }
}
