package io.asyncio.netty.contract;

import static io.asyncio.Asyncio.await;

import io.asyncio.contract.Fixture;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.TransportContract;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.tls.TlsKit;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;

/** The near end is a {@link ProtocolHandler} behind a host's own {@link SslHandler}. */
final class HostTlsContractTest implements TransportContract {
    @Override
    public Fixture fixture() {
        return new TlsFixture(IoBackend.NIO) {
            @Override
            public void pair(Recorder near, Recorder far) throws Exception {
                var bound = new ServerBootstrap()
                        .group(NettyLoop.running().netty())
                        .channel(NioServerSocketChannel.class)
                        .childHandler(new ChannelInitializer<>() {
                            @Override
                            protected void initChannel(Channel channel) {
                                channel.pipeline()
                                        .addLast(new SslHandler(TlsKit.SERVER.newEngine()), new ProtocolHandler(near));
                            }
                        })
                        .bind("127.0.0.1", 0);
                await(bound);
                await(connect(() -> far, bound.channel().localAddress()));
                near.awaitEvent("made");
                await(bound.channel().close());
            }
        };
    }
}
