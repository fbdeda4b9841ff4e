package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.blockingClient;
import static io.asyncio.netty.tls.TlsKit.channelOf;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.contract.Steps;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.ClientHandler;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A socket that lingers after its close, with TLS or without, keeps nothing else alive. */
final class LingeringTest {
    private enum Serving {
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
            case HOSTED -> host(handler);
        };
    }

    private static int host(ClientHandler handler, ChannelInboundHandlerAdapter... ahead) throws Exception {
        var bound = new ServerBootstrap()
                .group(NettyLoop.running().netty())
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(ahead).addLast(new StreamHandler(handler));
                    }
                })
                .bind("127.0.0.1", 0);
        Asyncio.await(bound);
        return ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    @Test
    void handlersHearOnceOfTheEndAndCannotCutTheLingeringShortThen() throws Exception {
        run(() -> {
            Future<Channel> inactive = getRunningLoop().createFuture();
            int[] told = {0};
            var upset = new ChannelInboundHandlerAdapter() {
                @Override
                public void channelInactive(ChannelHandlerContext ctx) throws Exception {
                    told[0]++;
                    inactive.trySetResult(ctx.channel());
                    // Longer than a close may take to pass for an echo.
                    for (long began = System.nanoTime();
                            System.nanoTime() - began < Duration.ofMillis(20).toNanos(); ) {
                        Thread.onSpinWait();
                    }
                    ctx.close();
                    throw new IOException("a part of a message was left");
                }
            };
            Channel channel;
            try (Socket socket = new Socket("127.0.0.1", host((reader, writer) -> writer.write("bye"), upset))) {
                channel = inactive.await();
                Steps.settle();
                assertTrue(channel.isOpen(), "the lingering was cut short");
                assertEquals("bye", Steps.text(socket.getInputStream().readAllBytes()));
            }
            Steps.until(() -> !channel.isRegistered(), channel);
            assertEquals(1, told[0]);
        });
    }
}
