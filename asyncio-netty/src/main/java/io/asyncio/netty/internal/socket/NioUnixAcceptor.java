package io.asyncio.netty.internal.socket;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.AbstractNioMessageChannel;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Unix listener on NIO. Netty's own is final, and deletes its path when it closes, whoever's file that is by then. */
final class NioUnixAcceptor extends AbstractNioMessageChannel implements ServerChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    private final ServerSocketChannel socket;
    private final ChannelConfig config = new Config();
    private int backlog = NetUtil.SOMAXCONN;
    private volatile @Nullable SocketAddress bound;

    NioUnixAcceptor(ServerSocketChannel socket) throws IOException {
        super(null, socket, SelectionKey.OP_ACCEPT);
        this.socket = socket;
        this.bound = socket.getLocalAddress();
    }

    private final class Config extends DefaultChannelConfig {
        Config() {
            super(NioUnixAcceptor.this);
        }

        @Override
        public <T> boolean setOption(ChannelOption<T> option, T value) {
            if (!ChannelOption.SO_BACKLOG.equals(option)) {
                return super.setOption(option, value);
            }
            backlog = (Integer) value;
            return true;
        }

        @Override
        protected void autoReadCleared() {
            clearReadPending();
        }
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isActive() {
        return isOpen() && bound != null;
    }

    @Override
    protected void doBind(SocketAddress local) throws IOException {
        socket.bind(local, backlog);
        bound = local;
    }

    @Override
    protected int doReadMessages(List<Object> accepted) throws IOException {
        SocketChannel client = socket.accept();
        if (client == null) {
            return 0;
        }
        accepted.add(new NioDomainSocketChannel(this, client));
        return 1;
    }

    @Override
    protected void doClose() throws IOException {
        socket.close();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return bound;
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return null;
    }

    @Override
    protected boolean doConnect(SocketAddress remote, SocketAddress local) {
        throw onlyAccepts();
    }

    @Override
    protected void doFinishConnect() {
        throw onlyAccepts();
    }

    @Override
    protected void doDisconnect() {
        throw onlyAccepts();
    }

    @Override
    protected boolean doWriteMessage(Object message, ChannelOutboundBuffer buffer) {
        throw onlyAccepts();
    }

    private UnsupportedOperationException onlyAccepts() {
        return new UnsupportedOperationException(this + " only accepts");
    }
}
