package io.asyncio.examples.echo;

import io.asyncio.examples.cli.Endpoint;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.net.Protocol;
import io.asyncio.net.Tls;
import io.asyncio.netty.ProtocolHandler;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.ssl.SslHandler;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A plain Netty app that hosts the echo. All that it knows of asyncio is one handler. */
final class NettyApp {
    private NettyApp() {}

    static void serveTcp(NettyHost host, Endpoint address, @Nullable Tls tls, Supplier<Protocol> protocols)
            throws Exception {
        host.serve(
                address,
                new ServerBootstrap()
                        .group(host.group())
                        .channel(host.serverChannel())
                        .childHandler(new ChannelInitializer<>() {
                            @Override
                            protected void initChannel(Channel channel) {
                                if (tls != null) {
                                    channel.pipeline().addLast(new SslHandler(tls.newEngine()));
                                }
                                channel.pipeline().addLast(new ProtocolHandler(protocols.get()));
                            }
                        }));
    }

    static void serveUdp(NettyHost host, Endpoint address) throws Exception {
        host.serve(
                address,
                new Bootstrap()
                        .group(host.group())
                        .channel(host.datagramChannel())
                        .handler(new ProtocolHandler(new UdpEcho())));
    }
}
