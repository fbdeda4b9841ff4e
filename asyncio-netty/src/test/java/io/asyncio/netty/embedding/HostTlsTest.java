package io.asyncio.netty.embedding;

import static io.asyncio.netty.NettyLoop.onLoop;
import static io.asyncio.netty.embedding.Peer.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Tls;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SniHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Behind TLS that the host set up. */
@Tag("embedding")
final class HostTlsTest {
    private static SslContext server;
    private static SSLContext trust;

    @BeforeAll
    @SuppressWarnings("deprecation") // Its successor is not in 4.1.
    static void makeKeys() throws Exception {
        var identity = new io.netty.handler.ssl.util.SelfSignedCertificate("localhost");
        server = SslContextBuilder.forServer(identity.key(), identity.cert()).build();
        SslContext client = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(identity.cert())
                .build();
        trust = ((JdkSslContext) client).context();
        identity.delete();
    }

    private static SslHandler tls(ChannelPipeline pipeline) {
        return server.newHandler(pipeline.channel().alloc());
    }

    private static Peer secure(Peer plain) throws IOException {
        SSLSocket socket = (SSLSocket) trust.getSocketFactory().createSocket(plain.socket(), "localhost", 0, true);
        socket.startHandshake();
        return new Peer(socket);
    }

    @ParameterizedTest
    @EnumSource
    void aLargeGreetingBeginsAfterTheHandshakeAndArrivesWholeBeforeTheClose(IoBackend io) throws Exception {
        byte[] greeting = Peer.noise(6 << 20);
        StreamHandler greeter = new StreamHandler((reader, writer) -> {
            writer.write(bytes(writer.sslSession().getProtocol()));
            writer.write(greeting);
        });
        try (Host host = Host.start(io);
                Peer peer = secure(Peer.connect(host.serve(pipeline -> pipeline.addLast(tls(pipeline), greeter))))) {
            assertEquals("TLSv1.3", peer.read(7));
            assertArrayEquals(greeting, peer.readAllBytes());
        }
    }

    @Test
    void anSslHandlerThatTheInitializerAddsAfterUsIsWaitedFor() throws Exception {
        try (Host host = Host.start();
                Peer peer = secure(Peer.connect(host.serve(pipeline -> {
                    pipeline.addLast(new StreamHandler((reader, writer) ->
                            writer.write(bytes(writer.sslSession().getProtocol()))));
                    pipeline.addFirst(tls(pipeline));
                })))) {
            assertEquals("TLSv1.3", peer.readAll());
        }
    }

    @Test
    void behindAProxyHeaderAndAnSniHandlerItEchoesAndEndsCleanly() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> pipeline.addLast(
                    new HAProxyMessageDecoder(), new SniHandler(name -> server), new ProtocolHandler(echo)));
            try (Peer peer = secure(Peer.connect(port).send(PipelineTest.PROXY_HEADER))) {
                assertEquals("hello", peer.send("hello").halfClose().readAll());
            }
            assertEquals(
                    new InetSocketAddress("192.0.2.1", 1111), echo.made.get().remoteAddress());
            assertNull(echo.lost.get());
        }
    }

    @Test
    void aFailedHandshakeMakesNoCallbackAndNoWarning() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start();
                Peer peer = Peer.connect(
                        host.serve(pipeline -> pipeline.addLast(tls(pipeline), new ProtocolHandler(echo))))) {
            peer.send("GET / HTTP/1.1\r\n\r\n").readAll();
            assertFalse(echo.made.isDone());
        }
    }

    @Test
    void whatWasWrittenBeforeOnLoopAddsTlsGoesInTheClear() throws Exception {
        try (Host host = Host.start();
                Peer plain =
                        Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                            writer.write(bytes("go ahead"));
                            onLoop(() -> pipeline.addFirst(tls(pipeline)));
                            writer.write(reader.readLine());
                        }))))) {
            assertEquals("go ahead", plain.read(8));
            assertEquals("secret\n", secure(plain).send("secret\n").readAll());
        }
    }

    @ParameterizedTest
    @EnumSource
    void onOurOwnTlsAnHttpBodyThatEndsWithCloseNotifyIsReceived(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            int port = host.serve(pipeline -> pipeline.addLast(tls(pipeline), new StreamHandler((reader, writer) -> {
                writer.write(bytes("HTTP/1.0 200 OK\r\n\r\nbody"));
                writer.flush();
                // With no FIN behind it.
                onLoop(() -> pipeline.get(SslHandler.class).closeOutbound());
                reader.readAll();
            })));
            host.run(() -> {
                try (MessageStream<FullHttpResponse, Object> http = MessageStream.connect(
                        new InetSocketAddress("localhost", port),
                        ConnectOptions.DEFAULT.withTls(Tls.client(trust)),
                        FullHttpResponse.class,
                        new HttpResponseDecoder(),
                        new HttpObjectAggregator(100))) {
                    assertEquals(4, http.receive().content().readableBytes());
                    assertNull(http.receive());
                }
            });
        }
    }

    @Test
    void aMessageStreamAnswersAndCloses() throws Exception {
        try (Host host = Host.start();
                Peer peer = secure(Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        tls(pipeline),
                        new LineBasedFrameDecoder(80),
                        new StringDecoder(),
                        new StringEncoder(),
                        new MessageHandler(String.class, lines -> lines.send(lines.receive() + "!"))))))) {
            assertEquals("hello!", peer.send("hello\n").readAll());
        }
    }
}
