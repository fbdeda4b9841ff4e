package io.asyncio.benchmark;

import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Greets the path of each HTTP request, behind the same codecs either way. Arguments: netty|messages 1|2. */
final class HttpHello {
    private static final Duration IDLE = Duration.ofSeconds(30);

    private HttpHello() {}

    public static void main(String[] args) throws Exception {
        Responder responder = new Responder(message -> answerAndRelease((FullHttpRequest) message));
        switch (args[0] + " " + args[1]) {
            case "netty 1" ->
                Listeners.serve(NettyHost.start(IoBackend.NIO, 1), channel -> {
                    List<ChannelHandler> handlers = new ArrayList<>(codecs());
                    handlers.add(responder);
                    return handlers;
                });
            case "netty 2" -> serveHttp2(() -> responder);
            case "messages 2" -> serveHttp2(() -> new MessageHandler(FullHttpRequest.class, HttpHello::session));
            case "messages 1" ->
                Asyncio.run(() -> Listeners.serve(MessageStream.startServer(
                        HttpHello::session, Listeners.HOST, 0, FullHttpRequest.class, HttpHello::codecs)));
            default -> throw new IllegalArgumentException("No such server: " + List.of(args));
        }
    }

    private static void serveHttp2(Supplier<ChannelHandler> last) throws InterruptedException {
        ChannelHandler eachStream = new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel stream) {
                stream.pipeline()
                        .addLast(
                                new Http2StreamFrameToHttpObjectCodec(true),
                                new HttpObjectAggregator(64 * 1024),
                                last.get());
            }
        };
        Listeners.serve(
                NettyHost.start(IoBackend.NIO, 1),
                connection ->
                        List.of(Http2FrameCodecBuilder.forServer().build(), new Http2MultiplexHandler(eachStream)));
    }

    private static List<ChannelHandler> codecs() {
        return List.of(new HttpServerCodec(), new HttpObjectAggregator(64 * 1024));
    }

    private static void session(MessageStream<FullHttpRequest, FullHttpResponse> client) throws Exception {
        for (FullHttpRequest request; (request = withTimeout(IDLE, () -> client.receive())) != null; ) {
            client.send(answer(request));
        }
    }

    private static FullHttpResponse answerAndRelease(FullHttpRequest request) {
        try {
            return answer(request);
        } finally {
            request.release();
        }
    }

    private static FullHttpResponse answer(FullHttpRequest request) {
        byte[] body = ("Hello, " + request.uri()).getBytes(UTF_8);
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        return response;
    }
}
