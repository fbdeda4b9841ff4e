package io.asyncio.netty.embedding;

import static io.asyncio.netty.embedding.Peer.bytes;
import static io.asyncio.netty.embedding.Peer.text;
import static io.asyncio.support.Facility.LINUX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Transport;
import io.asyncio.netty.ByteBufProtocol;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.asyncio.support.Needs;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A protocol or a stream at the end of a host's pipeline. */
@Tag("embedding")
final class PipelineTest {
    static final String PROXY_HEADER = "PROXY TCP4 192.0.2.1 192.0.2.2 1111 2222\r\n";

    private static void serveProtocol(ChannelPipeline pipeline) {
        pipeline.addLast(new ProtocolHandler(new Echo()));
    }

    private static void serveLines(ChannelPipeline pipeline) {
        pipeline.addLast(new StreamHandler((reader, writer) -> {
            for (byte[] line; (line = reader.readLine()) != null; ) {
                writer.write(line);
                writer.drain();
            }
        }));
    }

    @ParameterizedTest
    @EnumSource
    void aProtocolAndAStreamEchoUntilTheHalfClose(IoBackend io) throws Exception {
        try (Host host = Host.start(io);
                Peer first = Peer.connect(host.serve(PipelineTest::serveProtocol));
                Peer second = Peer.connect(host.serve(PipelineTest::serveLines))) {
            assertEquals("one\ntwo", first.send("one\ntwo").halfClose().readAll());
            assertEquals("one\ntwo", second.send("one\ntwo").halfClose().readAll());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResetReachesConnectionLostAndNotTheLog(IoBackend io) throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(echo))))) {
            assertEquals("x", peer.send("x").read(1));
            peer.reset();
            assertInstanceOf(IOException.class, echo.lost.get());
        }
    }

    @Test
    void behindAFrameCodecEachFrameIsOneCallAndEachWriteOneFrame() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new LengthFieldBasedFrameDecoder(255, 0, 1, 0, 1),
                        new LengthFieldPrepender(1),
                        new ProtocolHandler(echo))))) {
            assertEquals("\1a\2bc", peer.send("\1a\2bc\3d").read(5));
            assertEquals("\3def", peer.send("ef").halfClose().readAll());
            assertEquals(List.of("a", "bc", "def"), echo.received);
        }
    }

    @ParameterizedTest
    @EnumSource
    void backPressureHoldsBehindAnAggregator(IoBackend io) throws Exception {
        AsyncEvent begin = new AsyncEvent();
        AtomicReference<Channel> receiver = new AtomicReference<>();
        try (Host host = Host.start(io)) {
            int port = host.serve(pipeline -> pipeline.addLast(
                    new HttpRequestDecoder(),
                    new HttpObjectAggregator(1 << 20),
                    new ChannelInboundHandlerAdapter() {
                        @Override
                        public void channelRead(ChannelHandlerContext ctx, Object request) {
                            ctx.fireChannelRead(((FullHttpRequest) request).content());
                        }
                    },
                    new StreamHandler((reader, writer) -> {
                        receiver.set(pipeline.channel());
                        begin.await();
                        writer.write(bytes("got " + reader.readAll().length));
                    })));
            host.run(() -> {
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                    Flood.assertHeldBack(peer.writer(), receiver::get);
                    begin.set();
                    assertEquals(
                            "got " + Flood.COUNT * Flood.BODY,
                            text(peer.reader().readAll()));
                }
            });
        }
    }

    @Test
    void behindACodecALastReplySurvivesUnreadInput() throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new LengthFieldPrepender(1),
                        new StreamHandler((reader, writer) -> writer.write(reader.readExactly(2))))))) {
            assertEquals("\2no", peer.send("no".repeat(5_000_000)).readAll());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void directlyBehindTheProxyDecoderTheAddressesAreTheHeaders(boolean autoRead) throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start().childOption(ChannelOption.AUTO_READ, autoRead);
                Peer peer = Peer.connect(host.serve(
                        pipeline -> pipeline.addLast(new HAProxyMessageDecoder(), new ProtocolHandler(echo))))) {
            assertEquals("hello", peer.send(PROXY_HEADER + "hello").halfClose().readAll());
            assertEquals(
                    new InetSocketAddress("192.0.2.1", 1111), echo.made.get().remoteAddress());
            assertEquals(
                    new InetSocketAddress("192.0.2.2", 2222), echo.made.get().localAddress());
        }
    }

    @Test
    void aServerThatSpeaksFirstStartsAfterABareHeaderWhichMayNameNoAddress() throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new HAProxyMessageDecoder(),
                        new StreamHandler((reader, writer) ->
                                writer.write(bytes(writer.remoteAddress().toString()))))))) {
            assertEquals(
                    peer.socket().getLocalSocketAddress().toString(),
                    peer.send("PROXY UNKNOWN 0 0 0 0\r\n").readAll());
        }
    }

    @Test
    void theHostMayConsumeTheProxyHeaderItself() throws Exception {
        CompletableFuture<String> source = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new HAProxyMessageDecoder(),
                        new SimpleChannelInboundHandler<HAProxyMessage>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext ctx, HAProxyMessage header) {
                                source.complete(header.sourceAddress());
                            }
                        },
                        new ProtocolHandler(new Echo()))))) {
            assertEquals("hello", peer.send(PROXY_HEADER + "hello").halfClose().readAll());
            assertEquals("192.0.2.1", source.get());
        }
    }

    @Test
    void aClientThatEndsBeforeItsHeaderIsClosedWithNoCallback() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start().childOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
                Peer peer = Peer.connect(host.serve(
                        pipeline -> pipeline.addLast(new HAProxyMessageDecoder(), new ProtocolHandler(echo))))) {
            assertEquals("", peer.send("PRO").halfClose().readAll());
            assertFalse(echo.made.isDone());
        }
    }

    @ParameterizedTest
    @EnumSource
    void itCanBeAddedToAChannelInTheMiddleOfARead(IoBackend io) throws Exception {
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext ctx, Object message) {
                        serveLines(pipeline);
                        pipeline.remove(this);
                        ctx.fireChannelRead(((ByteBuf) message).skipBytes(1));
                    }
                })))) {
            assertEquals("line\n", peer.send("!line\n").halfClose().readAll());
        }
    }

    @ParameterizedTest
    @EnumSource
    void addedAfterTheHalfCloseItStillSeesTheEndAndCanSendMuch(IoBackend io) throws Exception {
        byte[] reply = Peer.noise(16 << 20);
        StreamHandler late = new StreamHandler((reader, writer) -> {
            assertNull(reader.read(1));
            writer.write(reply);
        });
        try (Host host = Host.start(io).childOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
                        if (event instanceof ChannelInputShutdownReadComplete) {
                            ctx.executor().schedule(() -> pipeline.addLast(late), 20, TimeUnit.MILLISECONDS);
                        }
                    }
                })))) {
            assertArrayEquals(reply, peer.halfClose().readAllBytes());
        }
    }

    @Test
    @Needs(LINUX)
    void aMessageOfTheWrongTypeIsNamedAndReleased(Logs logs) throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new HttpRequestDecoder(), new HttpObjectAggregator(100), new ProtocolHandler(echo))))) {
            assertEquals(
                    "",
                    peer.send("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi")
                            .readUntilCut());
            String message = logs.take("The pipeline of").getThrown().getMessage();
            assertTrue(message.contains("AggregatedFullHttpRequest") && message.contains("MessageHandler"), message);
            assertEquals(message, echo.lost.get().getMessage());
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void anExecutorGroupIsRefused(Logs logs) throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline ->
                        pipeline.addLast(ImmediateEventExecutor.INSTANCE, new ProtocolHandler(new Echo()))))) {
            assertEquals("", peer.readAll());
            Throwable refusal = logs.take("Failed to initialize").getThrown().getCause();
            assertTrue(refusal.getMessage().contains("use toThread"), refusal::toString);
        }
    }

    private static final class ZeroCopyEcho implements ByteBufProtocol {
        private Transport transport;

        @Override
        public void connectionMade(Transport transport) {
            this.transport = transport;
        }

        @Override
        public void bufferReceived(ByteBuf data) {
            ByteBufProtocol.write(transport, data.retain());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aByteBufProtocolEchoesMoreThanTheSocketsHold(IoBackend io) throws Exception {
        byte[] data = Peer.noise(12 << 20);
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(
                        host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(new ZeroCopyEcho()))))) {
            assertArrayEquals(data, peer.send(text(data)).halfClose().readAllBytes());
        }
    }

    @Test
    void buffersKeepTheirOrderAmongArraysAndAreReleasedEvenIfNeverSent() throws Exception {
        ByteBuf tooLate = Unpooled.buffer().writeByte('!');
        Echo writer = new Echo() {
            @Override
            public void dataReceived(byte[] data) {
                transport.write(bytes("a"));
                ByteBufProtocol.write(transport, Unpooled.copiedBuffer(bytes("B")));
                transport.write(bytes("c"));
                transport.close();
            }

            @Override
            public void connectionLost(Throwable cause) {
                ByteBufProtocol.write(transport, tooLate);
                super.connectionLost(cause);
            }
        };
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(writer))))) {
            assertEquals("aBc", peer.send("go").readAll());
            assertNull(writer.lost.get());
            assertEquals(0, tooLate.refCnt());
        }
    }
}
