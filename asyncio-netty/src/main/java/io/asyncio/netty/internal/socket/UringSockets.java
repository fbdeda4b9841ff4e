package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.repair.UringAccepts;
import io.asyncio.netty.internal.repair.UringFamily;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.channel.uring.IoUringDatagramChannel;
import io.netty.channel.uring.IoUringDomainSocketChannel;
import io.netty.channel.uring.IoUringServerDomainSocketChannel;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.Executor;

/** Channels on io_uring. */
final class UringSockets extends NativeSockets {
    private UringSockets() {}

    static Sockets create() {
        return new UringSockets();
    }

    @Override
    public Channel newClient(SocketAddress remote) {
        return new IoUringSocketChannel();
    }

    @Override
    public ServerChannel newServer(SocketAddress local) throws IOException {
        IoUringServerSocketChannel listener = new IoUringServerSocketChannel();
        if (Sockets.isIpv4Wildcard(local)) {
            UringFamily.useIpv4(listener);
        }
        return listener;
    }

    @Override
    public Channel newUnixClient() {
        return new IoUringDomainSocketChannel();
    }

    @Override
    public ServerChannel newUnixServer() {
        return new IoUringServerDomainSocketChannel();
    }

    @Override
    public DatagramChannel newDatagram(InetSocketAddress local, boolean connected) {
        return new IoUringDatagramChannel(
                Sockets.isIpv6(local) ? SocketProtocolFamily.INET6 : SocketProtocolFamily.INET);
    }

    @Override
    public EventLoop loopFor(ServerChannel listener, EventLoop loop) {
        return UringAccepts.guard(listener, loop);
    }

    /** The close waits for the pending accept to be cancelled, but a shutdown stops the listening at once. */
    @Override
    public void closeListener(ServerChannel listener, Executor afterPoll) {
        try {
            if (listener.isActive() && ((UnixChannel) listener).fd() instanceof Socket socket) {
                socket.shutdown(true, false);
            }
        } catch (IOException notListening) {
            // Then the address is free already.
        } finally {
            listener.close();
        }
    }
}
