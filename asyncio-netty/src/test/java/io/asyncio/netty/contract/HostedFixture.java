package io.asyncio.netty.contract;

import static io.asyncio.Asyncio.await;

import io.asyncio.contract.Recorder;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUringServerSocketChannel;

/** The near end is a {@link ProtocolHandler} on a channel that a host's own bootstrap accepted. */
class HostedFixture extends AttachedFixture {
    HostedFixture(IoBackend backend) {
        super(backend);
    }

    @Override
    public void pair(Recorder near, Recorder far) throws Exception {
        ChannelFuture bound = new ServerBootstrap()
                .group(NettyLoop.running().netty())
                .channel(
                        switch (backend) {
                            case EPOLL -> EpollServerSocketChannel.class;
                            case IO_URING -> IoUringServerSocketChannel.class;
                            default -> NioServerSocketChannel.class;
                        })
                .childHandler(new ProtocolHandler(near))
                .bind("127.0.0.1", 0);
        await(bound);
        Channel listener = bound.channel();
        try {
            await(connect(() -> far, listener.localAddress()));
            near.awaitEvent("made");
        } finally {
            await(listener.close());
        }
    }
}
