package io.asyncio.netty.internal.socket;

import io.asyncio.netty.internal.repair.NettyVersion;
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
import java.util.concurrent.Executor;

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
        checkUnixIsThere();
        return Unix.wrap(SocketChannel.open(StandardProtocolFamily.UNIX));
    }

    @Override
    public ServerChannel newUnixServer() throws IOException {
        checkUnixIsThere();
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
    public void closeListener(ServerChannel listener, Executor afterPoll) {
        if (listener instanceof Acceptor tcp) {
            tcp.closeNow(afterPoll);
        } else {
            listener.close();
        }
    }

    @Override
    public SocketAddress unixAddress(UnixDomainSocketAddress address) {
        return address;
    }

    static Channel wrap(SocketChannel connected) throws IOException {
        if (!(connected.getLocalAddress() instanceof UnixDomainSocketAddress)) {
            return new NioSocketChannel(connected);
        }
        checkUnixIsThere();
        return Unix.wrap(connected);
    }

    static ProtocolFamily familyOf(SocketAddress address) {
        return Sockets.isIpv6(address) ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    }

    static ServerChannel wrap(ServerSocketChannel bound) throws IOException {
        if (!(bound.getLocalAddress() instanceof UnixDomainSocketAddress)) {
            return new Acceptor(bound);
        }
        checkUnixIsThere();
        return new NioUnixAcceptor(bound);
    }

    private static void checkUnixIsThere() {
        if (NettyVersion.find("io.netty.channel.socket.nio.NioDomainSocketChannel") == null) {
            throw new UnsupportedOperationException("A Unix socket on NIO needs Netty 4.1.110 or later");
        }
    }

    /** A class of its own, or TCP too would need the Netty that has this channel. */
    private static final class Unix {
        static Channel wrap(SocketChannel socket) {
            return new NioDomainSocketChannel(socket);
        }
    }

    private static final class Acceptor extends NioServerSocketChannel {
        Acceptor(ServerSocketChannel channel) {
            super(channel);
        }

        /** The JDK closes a registered socket only in the next select. */
        @SuppressWarnings("deprecation") // selectionKey is the one way to the selector that 4.1 has too.
        void closeNow(Executor afterPoll) {
            if (!isOpen()) {
                return;
            }
            Selector selector = selectionKey().selector();
            close();
            // A select would take these out of the set while Netty goes through it. Netty's own kind of set has gaps.
            if (selector.selectedKeys().stream().anyMatch(key -> key != null && !key.isValid())) {
                afterPoll.execute(() -> dropClosed(selector));
            } else {
                dropClosed(selector);
            }
        }

        /** This kind of select adds nothing to the selected keys. */
        private static void dropClosed(Selector selector) {
            try {
                selector.selectNow(ready -> {});
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
