package io.asyncio.examples.gateway;

import io.asyncio.examples.cli.Endpoint;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.netty.IoBackend;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code http-gateway} command. Its start-up is that of any Netty app, and knows nothing of asyncio. */
@Command(
        name = "http-gateway",
        description = {
            "Answers /product by asking two back ends at once.",
            "It plays those too, as /price and /stock. Slow them down with /product?price=MILLIS&stock=MILLIS."
        })
public final class HttpGateway implements Callable<Integer> {
    @Mixin
    Endpoint address = new Endpoint();

    @Option(names = "--deadline", paramLabel = "MILLIS", description = "For both back ends together. Default: 1000.")
    long deadlineMillis = 1000;

    @Override
    public Integer call() throws Exception {
        if (deadlineMillis < 1) {
            throw new IllegalArgumentException("--deadline must be 1 or more, not " + deadlineMillis);
        }
        NettyHost host = NettyHost.start(IoBackend.NIO, Runtime.getRuntime().availableProcessors());
        host.serve(
                address,
                new ServerBootstrap()
                        .group(host.group())
                        .channel(host.serverChannel())
                        .childHandler(new ChannelInitializer<>() {
                            @Override
                            protected void initChannel(Channel channel) {
                                channel.pipeline()
                                        .addLast(new HttpServerCodec(), new HttpObjectAggregator(64 * 1024))
                                        .addLast(new Routes(Duration.ofMillis(deadlineMillis)));
                            }
                        }));
        return 0;
    }
}
