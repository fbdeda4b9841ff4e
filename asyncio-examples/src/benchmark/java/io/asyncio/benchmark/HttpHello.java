package io.asyncio.benchmark;

import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.asyncio.Asyncio;
import io.asyncio.examples.cli.NettyHost;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Greets the path of each HTTP request, behind the same codecs either way. Argument: netty|messages. */
final class HttpHello {
    private static final Duration IDLE = Duration.ofSeconds(30);

    private HttpHello() {}

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "netty" ->
                Listeners.serve(NettyHost.start(IoBackend.NIO, 1), channel -> {
                    List<ChannelHandler> handlers = new ArrayList<>(codecs());
                    handlers.add(new Responder(message -> answerAndRelease((FullHttpRequest) message)));
                    return handlers;
                });
            case "messages" ->
                Asyncio.run(() -> Listeners.serve(MessageStream.startServer(
                        HttpHello::session, Listeners.HOST, 0, FullHttpRequest.class, HttpHello::codecs)));
            default -> throw new IllegalArgumentException("No such server: " + args[0]);
        }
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
