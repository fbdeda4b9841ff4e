package io.asyncio.benchmark;

import io.asyncio.examples.cli.NettyHost;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import javax.net.ssl.SSLException;

/** How the servers start: on loopback, on a free port that they print for the harness. */
final class Listeners {
    static final String HOST = "127.0.0.1";

    private Listeners() {}

    static IoBackend backEnd(String name) {
        return IoBackend.valueOf(name.toUpperCase(Locale.ROOT));
    }

    static SslContext sslContext(SslProvider provider, String cert, String key) throws SSLException {
        return SslContextBuilder.forServer(new File(cert), new File(key))
                .sslProvider(provider)
                .build();
    }

    static void announce(int port) {
        System.out.println("Serving on " + HOST + ":" + port);
    }

    static void serve(Server server) {
        announce(server.port());
        server.serveForever();
    }

    static void serve(NettyHost host, Function<Channel, List<ChannelHandler>> handlers) throws InterruptedException {
        serve(new ServerBootstrap()
                .group(host.group())
                .channel(host.serverChannel())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        handlers.apply(channel).forEach(channel.pipeline()::addLast);
                    }
                }));
    }

    static void serve(AbstractBootstrap<?, ?> bootstrap) throws InterruptedException {
        Channel listener = bootstrap.bind(HOST, 0).sync().channel();
        announce(((InetSocketAddress) listener.localAddress()).getPort());
    }
}
