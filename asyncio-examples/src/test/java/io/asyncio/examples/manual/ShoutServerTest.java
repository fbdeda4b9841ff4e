package io.asyncio.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.netty.StreamHandler;
import io.asyncio.support.ChildJvm;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The manual's server as a program (docs/streams.md) and in a Netty app (docs/embedding.md). */
final class ShoutServerTest {
    @Test
    void itServesAsAProgram() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), ShoutServer.class)) {
            child.awaitOutput("listening on port ");
            assertShouts(Integer.parseInt(child.output().replaceAll("(?s).*on port (\\d+).*", "$1")));
        }
    }

    @Test
    void itServesInANettyApp() throws Exception {
        EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try {
            ServerBootstrap app = new ServerBootstrap()
                    .group(group)
                    .channel(NioServerSocketChannel.class)
                    .childHandler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel channel) {
                            channel.pipeline().addLast(new StreamHandler(ShoutServer::shout));
                        }
                    });
            Channel listener = app.bind("127.0.0.1", 0).sync().channel();
            assertShouts(((InetSocketAddress) listener.localAddress()).getPort());
        } finally {
            group.shutdownGracefully(0, 10, SECONDS).sync();
        }
    }

    private static void assertShouts(int port) throws IOException {
        try (Socket client = new Socket("127.0.0.1", port)) {
            client.setSoTimeout(30_000);
            client.getOutputStream().write("hello\n".getBytes(UTF_8));
            client.shutdownOutput();
            assertEquals("HELLO\n", new String(client.getInputStream().readAllBytes(), UTF_8));
        }
    }
}
