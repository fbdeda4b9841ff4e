package io.asyncio.netty.internal.socket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Channels on the JDK's selector. */
final class NioSockets implements Sockets {
    @Override
    public Channel newClient(SocketAddress remote) throws IOException {
        return new NioSocketChannel(SocketChannel.open(familyOf(remote)));
    }

    @Override
    public ServerChannel newServer(SocketAddress local) throws IOException {
        // The JDK's first close of a socket needs spare descriptors, and a server may later have none.
        SocketChannel.open().close();
        return new Acceptor(ServerSocketChannel.open(familyOf(local)));
    }

    @Override
    public Channel newUnixClient() throws IOException {
        return new NioDomainSocketChannel(SocketChannel.open(StandardProtocolFamily.UNIX));
    }

    @Override
    public ServerChannel newUnixServer() throws IOException {
        return new NioUnixAcceptor(ServerSocketChannel.open(StandardProtocolFamily.UNIX));
    }

    @Override
    public DatagramChannel newDatagram(InetSocketAddress local, boolean connected) throws IOException {
        return new NioDatagramChannel(java.nio.channels.DatagramChannel.open(familyOf(local)));
    }

    @Override
    public ChannelOption<Boolean> reusePort() {
        return NioChannelOption.of(StandardSocketOptions.SO_REUSEPORT);
    }

    @Override
    public void closeListener(ServerChannel listener) {
        if (listener instanceof Acceptor tcp) {
            tcp.closeNow();
        } else {
            listener.close();
        }
    }

    @Override
    public SocketAddress unixAddress(UnixDomainSocketAddress address) {
        return address;
    }

    static Channel wrap(SocketChannel connected) throws IOException {
        return connected.getLocalAddress() instanceof UnixDomainSocketAddress
                ? new NioDomainSocketChannel(connected)
                : new NioSocketChannel(connected);
    }

    static ProtocolFamily familyOf(SocketAddress address) {
        return Sockets.isIpv6(address) ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    }

    private static final class Acceptor extends NioServerSocketChannel {
        Acceptor(ServerSocketChannel channel) {
            super(channel);
        }

        /** The JDK closes a registered socket only in the next select. This one leaves Netty's selected keys alone. */
        @SuppressWarnings("deprecation") // selectionKey is the one way to the selector that 4.1 has too.
        void closeNow() {
            if (!isOpen()) {
                return;
            }
            Selector selector = selectionKey().selector();
            close();
            try {
                selector.selectNow(ready -> {});
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
