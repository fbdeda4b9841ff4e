package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.ErrorReport;
import io.asyncio.contract.Steps;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The memory that messages pass through, some of which a loop's connections share. */
@Tag("embedding")
final class CodecBuffersTest {
    private static final int[] SIZES = {0, 1, 100, 2048, 2049, 4091, 4092, 4093, 20_000, 250_000};

    private static List<ChannelHandler> frames() {
        return List.of(new LengthFieldBasedFrameDecoder(1 << 22, 0, 4, 0, 4), new LengthFieldPrepender(4));
    }

    private static Server serve(MessageStream.Session<ByteBuf, ByteBuf> session) throws IOException {
        return MessageStream.startServer(session, Host.LOOPBACK, 0, ByteBuf.class, CodecBuffersTest::frames);
    }

    private static byte[] framed(byte[] body) {
        return ByteBuffer.allocate(4 + body.length)
                .putInt(body.length)
                .put(body)
                .array();
    }

    @ParameterizedTest
    @EnumSource
    void eachOfManyClientsGetsItsOwnBytesBackThoughTheyWereKeptOverARead(IoBackend io) throws Exception {
        MessageStream.Session<ByteBuf, ByteBuf> lagging = stream -> {
            ByteBuf kept = Unpooled.EMPTY_BUFFER;
            for (ByteBuf frame; (frame = stream.receive()) != null; kept = frame.retain()) {
                stream.send(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(kept)));
                stream.send(kept);
            }
            kept.release();
        };
        try (Host host = Host.start(io)) {
            host.run(() -> {
                try (Server server = serve(lagging)) {
                    withTaskGroup(group -> {
                        for (int client = 0; client < 8; client++) {
                            Random random = new Random(client);
                            group.createTask(() -> expectEachTwiceAndLate(server, random));
                        }
                    });
                }
            });
        }
    }

    private static void expectEachTwiceAndLate(Server server, Random random) throws IOException {
        try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
            byte[] previous = framed(new byte[0]);
            for (int i = 0; i < 40; i++) {
                byte[] body = new byte[SIZES[random.nextInt(SIZES.length)]];
                random.nextBytes(body);
                peer.writer().write(framed(body));
                assertArrayEquals(previous, peer.reader().readExactly(previous.length));
                assertArrayEquals(previous, peer.reader().readExactly(previous.length));
                previous = framed(body);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void loneLongMessagesFromOneArrayArriveWholeThoughTheSocketFillsUp(IoBackend io) throws Exception {
        byte[] body = Peer.noise(50_001);
        try (Host host = Host.start(io)) {
            host.run(() -> {
                AsyncEvent full = new AsyncEvent();
                int[] sent = {0};
                MessageStream.Session<ByteBuf, ByteBuf> filler = stream -> {
                    byte[] reused = new byte[body.length];
                    do {
                        System.arraycopy(body, 0, reused, 0, body.length);
                        stream.send(Unpooled.wrappedBuffer(reused));
                        Arrays.fill(reused, (byte) 0);
                        sent[0]++;
                        sleep(ZERO);
                    } while (stream.transport().writeBufferSize() == 0);
                    full.set();
                };
                try (Server server = serve(filler);
                        StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    full.await();
                    for (int i = 0; i < sent[0]; i++) {
                        assertArrayEquals(framed(body), peer.reader().readExactly(4 + body.length));
                    }
                    assertEquals(0, peer.reader().readAll().length);
                }
            });
        }
    }

    /** Its frames are in buffers that it has asked for. What it gathers them in stays direct. */
    private static List<ChannelHandler> copiedFrames() {
        return List.of(new LengthFieldBasedFrameDecoder(1 << 22, 0, 4, 0, 4) {
            @Override
            protected ByteBuf extractFrame(ChannelHandlerContext ctx, ByteBuf gathered, int index, int length) {
                assertTrue(gathered.isDirect());
                return ctx.alloc().buffer(length).writeBytes(gathered, index, length);
            }
        });
    }

    private static void tellTheKinds(MessageStream<ByteBuf, ByteBuf> stream) throws IOException {
        for (ByteBuf frame; (frame = stream.receive()) != null; ) {
            stream.send(Unpooled.wrappedBuffer(Peer.bytes(frame.isDirect() ? "D" : "H")));
        }
    }

    private static String kindsAt(int port) throws IOException {
        try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
            for (int size : new int[] {10, 100_000, 1 << 20}) {
                peer.writer().write(framed(new byte[size]));
            }
            return Peer.text(peer.reader().readExactly(3));
        }
    }

    @Test
    void aDecodersBuffersAreOnTheHeapUnlessTheyAreLongOrTheChannelIsTheHosts() throws Exception {
        try (Host host = Host.start()) {
            int hosted = host.serve(pipeline -> pipeline.addLast(copiedFrames().get(0))
                    .addLast(new MessageHandler(ByteBuf.class, CodecBuffersTest::tellTheKinds)));
            host.run(() -> {
                try (Server server = MessageStream.startServer(
                        CodecBuffersTest::tellTheKinds,
                        Host.LOOPBACK,
                        0,
                        ByteBuf.class,
                        CodecBuffersTest::copiedFrames)) {
                    assertEquals("HHD", kindsAt(server.port()));
                }
                assertEquals("DDD", kindsAt(hosted));
            });
        }
    }

    @Test
    void aLongFrameIsGatheredOffTheHeapThoughItsFirstPartCameFromAnotherDecoder() throws Exception {
        var protocols =
                MessageStream.protocols(CodecBuffersTest::tellTheKinds, ByteBuf.class, CodecBuffersTest::frames);
        try (Host host = Host.start()) {
            host.run(() -> {
                ServerOptions serving = ServerOptions.DEFAULT.withTls(TlsKit.SERVER);
                try (Server server = Asyncio.getRunningLoop()
                                .createServer(protocols, Host.LOOPBACK, 0, serving)
                                .await();
                        StreamPair peer = Streams.openConnection(
                                Host.LOOPBACK, server.port(), ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT))) {
                    peer.writer().write(framed(new byte[1 << 20]));
                    assertEquals("D", Peer.text(peer.reader().readFrame(4, 1)));
                }
            });
        }
    }

    /** It has no memory for the first buffer that is asked to hold several messages, or a very long one. */
    private static final class ShortOnce extends PooledByteBufAllocator {
        private boolean failed;

        ShortOnce() {
            super(true);
        }

        @Override
        public ByteBuf ioBuffer(int capacity) {
            checkRoom(capacity);
            return super.ioBuffer(capacity);
        }

        @Override
        public ByteBuf directBuffer(int capacity) {
            checkRoom(capacity);
            return super.directBuffer(capacity);
        }

        @Override
        public boolean isDirectBufferPooled() {
            return true;
        }

        private void checkRoom(int capacity) {
            if (!failed && capacity > 10_000) {
                failed = true;
                throw new OutOfMemoryError("no room");
            }
        }
    }

    /** {@code count} messages, then one of 5 KB, and at last another handler's heartbeat. */
    @ParameterizedTest
    @CsvSource({"40, 1000, false", "40, 1000, true", "12, 1000, false", "1, 300000, false"})
    void messagesThatFindNoMemoryCutTheConnectionAndLeaveNoHole(int count, int size, boolean encodedAtTheFlush)
            throws Exception {
        List<byte[]> bodies = new ArrayList<>();
        for (int i = 0; i <= count; i++) {
            bodies.add(Peer.bytes(String.valueOf((char) ('0' + i)).repeat(i < count ? size : 5000)));
        }
        CompletableFuture<Exception> failure = new CompletableFuture<>();
        MessageStream.Session<ByteBuf, ByteBuf> session = client -> {
            try {
                client.receive();
                Channel channel = client.channel();
                channel.eventLoop()
                        .schedule(() -> channel.writeAndFlush(Unpooled.copyInt(0)), 100, TimeUnit.MILLISECONDS);
                for (int i = 0; i < bodies.size(); i++) {
                    client.send(Unpooled.wrappedBuffer(bodies.get(i)));
                    if (encodedAtTheFlush && i == 0) {
                        sleep(ZERO);
                    }
                }
                client.receive();
            } catch (IOException | RuntimeException thrown) {
                failure.complete(thrown);
            }
        };
        try (Host host = Host.start().childOption(ChannelOption.ALLOCATOR, new ShortOnce())) {
            int port = host.serve(pipeline ->
                    pipeline.addLast(new LengthFieldPrepender(4), new MessageHandler(ByteBuf.class, session)));
            host.run(() -> {
                List<ErrorReport> reports = Steps.catchReports();
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                    peer.writer().write("?");
                    assertThrows(SocketException.class, () -> {
                        for (byte[] body : bodies) {
                            assertArrayEquals(
                                    Arrays.copyOf(framed(body), 100),
                                    peer.reader().peek(100));
                            assertArrayEquals(body, peer.reader().readFrame(4, body.length));
                        }
                    });
                }
                assertEquals(
                        List.of("no room"),
                        Steps.exceptionsOf(reports).stream()
                                .map(Throwable::getMessage)
                                .toList());
            });
            assertInstanceOf(IOException.class, failure.get());
        }
    }

    @Test
    void aRunOfWebSocketFramesArrivesAndOneBehindTheCloseFrameFails() throws Exception {
        CompletableFuture<Exception> failure = new CompletableFuture<>();
        MessageStream.Session<Object, Object> session = stream -> {
            stream.awaitEvent(WebSocketServerProtocolHandler.HandshakeComplete.class);
            try {
                for (int round = 0; round < 2; round++) {
                    for (int i = 0; i < 10; i++) {
                        stream.send(new TextWebSocketFrame(String.valueOf(i)));
                    }
                    sleep(ZERO);
                }
                stream.send(new CloseWebSocketFrame());
                sleep(ZERO);
                for (int i = 0; i < 10; i++) {
                    stream.send(new TextWebSocketFrame("x"));
                }
                stream.receive();
                failure.complete(null);
            } catch (IOException refused) {
                failure.complete(refused);
            }
        };
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new HttpServerCodec(),
                        new HttpObjectAggregator(1024),
                        new WebSocketServerProtocolHandler("/"),
                        new MessageHandler(Object.class, session))))) {
            peer.send("GET / HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
                    .send("Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n");
            List<String> run = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                run.add("\u0081\1" + i % 10);
            }
            String expected = "\r\n\r\n" + String.join("", run) + "\u0088\0";
            String seen = "";
            while (!seen.endsWith("\u0088\0")) {
                seen += peer.read(1);
            }
            assertTrue(seen.endsWith(expected), seen);
            assertInstanceOf(IOException.class, failure.get());
        }
    }
}
