package io.asyncio.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.asyncio.examples.Printed;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The code of docs/embedding.md that is not a whole program. */
final class EmbeddingPageTest {
    static final class HttpEcho extends ChannelInitializer<Channel> {
        @Override
        protected void initChannel(Channel channel) {
            channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 20));
            channel.pipeline().addLast(new MessageHandler(FullHttpRequest.class, HttpEcho::serve));
        }

        static void serve(MessageStream<FullHttpRequest, FullHttpResponse> http) throws IOException {
            for (FullHttpRequest request; (request = http.receive()) != null; ) {
                var body = request.content().retain();
                var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
                HttpUtil.setContentLength(response, body.readableBytes());
                http.send(response);
            }
        }
    }

    static String exchange(String host, int port, FullHttpRequest request) throws IOException {
        try (MessageStream<FullHttpResponse, FullHttpRequest> http = MessageStream.connect(
                host, port, FullHttpResponse.class, new HttpClientCodec(), new HttpObjectAggregator(1 << 20))) {
            http.send(request);
            FullHttpResponse response = http.receive();
            return response == null ? "no answer" : response.content().toString(UTF_8);
        }
    }

    @Test
    void anHttpBodyComesBack() throws Exception {
        var request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1, HttpMethod.POST, "/", Unpooled.copiedBuffer("hello", UTF_8));
        request.headers().set("Host", "localhost").set("Content-Length", 5);
        EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try {
            Channel listener = new ServerBootstrap()
                    .group(group)
                    .channel(NioServerSocketChannel.class)
                    .childHandler(new HttpEcho())
                    .bind("127.0.0.1", 0)
                    .sync()
                    .channel();
            int port = ((InetSocketAddress) listener.localAddress()).getPort();
            assertEquals("hello", Asyncio.run(() -> exchange("127.0.0.1", port, request)));
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }

    @Test
    void anEmbeddedChannelRunsTasks() throws Exception {
        String printed = Printed.by(() -> {
            EmbeddedChannel channel = new EmbeddedChannel(new MessageHandler(Integer.class, numbers -> {
                for (Integer number; (number = numbers.receive()) != null; ) {
                    numbers.send(number * 2);
                }
            }));
            channel.writeInbound(21);
            Integer reply = channel.readOutbound();
            System.out.println(reply); // 42
            channel.finish();
        });
        assertEquals("42\n", printed);
    }
}
