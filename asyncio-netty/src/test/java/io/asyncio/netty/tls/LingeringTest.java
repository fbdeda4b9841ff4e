package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.blockingClient;
import static io.asyncio.netty.tls.TlsKit.channelOf;
import static io.asyncio.netty.tls.TlsKit.host;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.contract.Steps;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.ClientHandler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A socket that lingers after its close, with TLS or without, keeps nothing else alive. */
final class LingeringTest {
    enum Serving {
        STREAMS,
        TLS,
        FAILED_UPGRADE,
        MESSAGES,
        HOSTED
    }

    private record Served(Channel channel, WeakReference<Object> ofTheHandler) {}

    @ParameterizedTest
    @EnumSource
    void whatTheHandlerHadIsLetGo(Serving serving) throws Exception {
        run(() -> {
            Future<Served> served = getRunningLoop().createFuture();
            try (Socket socket = new Socket("127.0.0.1", listen(serving, served))) {
                toThread(() -> {
                    Socket client = serving == Serving.TLS ? blockingClient(socket, "TLSv1.3") : socket;
                    client.getOutputStream().write(Steps.bytes("read\nunread\n"));
                    client.getInputStream().readAllBytes();
                });
                Served lingering = served.await();
                Steps.until(() -> isCollected(lingering.ofTheHandler, socket), "it still reachable");
                assertTrue(lingering.channel.isOpen(), "it was let go only when the socket closed");
            }
        });
    }

    private static boolean isCollected(WeakReference<Object> reference, Socket toKeepLingering) {
        try {
            toKeepLingering.getOutputStream().write(0);
        } catch (IOException failure) {
            throw new AssertionError("The socket has stopped lingering", failure);
        }
        System.gc();
        return reference.refersTo(null);
    }

    private static int listen(Serving serving, Future<Served> served) throws Exception {
        ClientHandler handler = (reader, writer) -> {
            served.setResult(new Served(channelOf(writer.transport()), new WeakReference<>(reader)));
            reader.readLine();
            writer.write("bye");
            if (serving == Serving.FAILED_UPGRADE) {
                writer.startTls(SERVER.withHandshakeFailureHandler((peer, failure) -> {}));
            }
        };
        MessageStream.Session<ByteBuf, ByteBuf> session = stream -> {
            served.setResult(new Served(stream.channel(), new WeakReference<>(stream.transport())));
            stream.receive();
            stream.send(Unpooled.wrappedBuffer(Steps.bytes("bye")));
        };
        return switch (serving) {
            case STREAMS, FAILED_UPGRADE -> serve(null, handler).port();
            case TLS -> serve(SERVER, handler).port();
            case MESSAGES ->
                MessageStream.startServer(
                                session, "127.0.0.1", 0, ByteBuf.class, () -> List.of(new LineBasedFrameDecoder(99)))
                        .port();
            case HOSTED -> host(new StreamHandler(handler));
        };
    }

    @Test
    void aHalfReceivedRequestIsFreed() throws Exception {
        run(() -> {
            Future<Channel> closing = getRunningLoop().createFuture();
            List<ByteBuf> input = new ArrayList<>();
            var watcher = new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext ctx, Object message) {
                    // Unpooled, so that nothing else can take it up again.
                    input.add(Unpooled.copiedBuffer((ByteBuf) message));
                    ((ByteBuf) message).release();
                    ctx.fireChannelRead(input.get(input.size() - 1));
                }
            };
            MessageStream.Session<FullHttpRequest, Object> session = stream -> {
                stream.receive();
                stream.send(new DefaultFullHttpResponse(HTTP_1_1, OK));
                closing.setResult(stream.channel());
            };
            int port = host(
                    watcher,
                    new HttpServerCodec(),
                    new HttpObjectAggregator(1000),
                    new MessageHandler(FullHttpRequest.class, session));
            try (Socket socket = new Socket("127.0.0.1", port)) {
                socket.getOutputStream()
                        .write(Steps.bytes("GET / HTTP/1.1\r\n\r\nPUT / HTTP/1.1\r\nContent-Length: 99\r\n\r\npart"));
                Channel channel = closing.await();
                assertTrue(Steps.text(toThread(() -> socket.getInputStream().readAllBytes()))
                        .startsWith("HTTP/1.1 200"));
                Steps.settle();
                assertEquals(List.of(0), input.stream().map(ByteBuf::refCnt).toList());
                assertTrue(channel.isOpen(), "it was freed only when the socket closed");
            }
        });
    }
}
