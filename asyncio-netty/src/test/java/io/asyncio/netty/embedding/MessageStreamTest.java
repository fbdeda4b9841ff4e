package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.netty.embedding.Peer.bytes;
import static io.asyncio.netty.embedding.Peer.text;
import static io.asyncio.support.Facility.LINUX;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageHandler;
import io.asyncio.netty.MessageStream;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.asyncio.support.Needs;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("embedding")
final class MessageStreamTest {
    private static final String PIECE = "x".repeat(100_000);

    private static List<ChannelHandler> lines() {
        return List.of(new LineBasedFrameDecoder(20), new StringDecoder(), new StringEncoder());
    }

    private static int serveLines(Host host, MessageStream.Session<String, Object> session) {
        return host.serve(pipeline -> {
            lines().forEach(pipeline::addLast);
            pipeline.addLast(new MessageHandler(String.class, session));
        });
    }

    /** A stream of one-byte buffers, from a server that runs {@code peer}. */
    private static MessageStream<ByteBuf, Object> connectTo(ClientHandler peer) throws IOException {
        int port = Streams.startServer(peer, Host.LOOPBACK, 0).port();
        return MessageStream.connect(
                Host.LOOPBACK, port, ByteBuf.class, new FixedLengthFrameDecoder(1), new StringEncoder());
    }

    @ParameterizedTest
    @EnumSource
    void aFloodOfAggregatedMessagesIsHeldBackUntilTheyAreReceived(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            host.run(() -> {
                AsyncEvent begin = new AsyncEvent();
                AtomicReference<Channel> receiver = new AtomicReference<>();
                Server server = MessageStream.startServer(
                        http -> {
                            receiver.set(http.channel());
                            begin.await();
                            int count = 0;
                            while (http.receive() != null) {
                                count++;
                            }
                            http.send(Unpooled.wrappedBuffer(bytes("got " + count)));
                        },
                        Host.LOOPBACK,
                        0,
                        FullHttpRequest.class,
                        () -> List.of(new HttpRequestDecoder(), new HttpObjectAggregator(1 << 20)));
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    Flood.assertHeldBack(peer.writer(), receiver::get);
                    begin.set();
                    assertEquals("got " + Flood.COUNT, text(peer.reader().readAll()));
                }
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void sendWaitsForASlowPeerAndCloseDeliversAll(IoBackend io) throws Exception {
        int[] sent = {0};
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(serveLines(host, stream -> {
                    for (; sent[0] < Flood.COUNT; sent[0]++) {
                        stream.send(PIECE);
                    }
                }))) {
            peer.read(1);
            host.run(() -> assertTrue(Flood.onceStill(() -> sent[0]) < Flood.COUNT / 2, sent[0] + " were sent"));
            assertEquals(Flood.COUNT * PIECE.length() - 1, peer.readAllBytes().length);
        }
    }

    @Test
    void aSenderThatWaitsLearnsOfAResetWhichIsNotReported() throws Exception {
        CompletableFuture<IOException> thrown = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(serveLines(host, stream -> {
                    try {
                        while (true) {
                            stream.send(PIECE);
                        }
                    } catch (IOException failure) {
                        thrown.complete(failure);
                        throw failure;
                    }
                }))) {
            peer.read(1);
            peer.reset();
            assertTrue(thrown.get().getMessage().matches(".*(reset|pipe).*"), thrown.get()::toString);
        }
    }

    @Test
    void aMessageIsReleasedAtTheNextReceiveAndTheRestAtClose() {
        List<ByteBuf> messages = List.of(Unpooled.buffer(), Unpooled.buffer(), Unpooled.buffer());
        List<List<Integer>> counts = new ArrayList<>();
        Runnable count = () -> counts.add(messages.stream().map(ByteBuf::refCnt).toList());
        EmbeddedChannel channel = new EmbeddedChannel(new MessageHandler(ByteBuf.class, stream -> {
            stream.receive();
            count.run();
            stream.receive();
            count.run();
        }));
        channel.writeInbound(messages.toArray());
        count.run();
        channel.finish();
        assertEquals(List.of(List.of(1, 1, 1), List.of(0, 1, 1), List.of(0, 0, 0)), counts);
    }

    @Test
    void aWaitForAnEventCanBeCancelledAndEndsWithTheInputUnreported() throws Exception {
        CompletableFuture<IOException> thrown = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(serveLines(host, stream -> {
                    assertThrows(
                            TimeoutException.class,
                            () -> withTimeout(Duration.ofMillis(1), () -> stream.awaitEvent(IdleStateEvent.class)));
                    stream.send("?");
                    thrown.complete(assertThrows(IOException.class, () -> stream.awaitEvent(IdleStateEvent.class)));
                    throw thrown.get();
                }))) {
            assertEquals("?", peer.read(1));
            assertEquals("", peer.halfClose().readAll());
            assertTrue(thrown.get().getMessage().endsWith("ended before " + IdleStateEvent.class.getName()));
        }
    }

    @Test
    void aStreamThatNobodyClosesIsReleasedWithItsLoop() throws Exception {
        CompletableFuture<ByteBuf> kept = new CompletableFuture<>();
        try (Host host = Host.start()) {
            host.run(() -> kept.complete(connectTo((reader, writer) -> writer.write(bytes("ab")))
                    .receive()
                    .unwrap()));
        }
        assertEquals(0, kept.get().refCnt());
    }

    @Test
    void aCancelledReceiveLosesNothingAndASecondReceiverIsRefused() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                try (var stream = connectTo((reader, writer) -> writer.write(reader.readExactly(1)))) {
                    assertThrows(
                            TimeoutException.class, () -> withTimeout(Duration.ofMillis(1), () -> stream.receive()));
                    Task<ByteBuf> first = createTask(() -> stream.receive());
                    sleep(Duration.ZERO);
                    assertTrue(assertThrows(IllegalStateException.class, stream::receive)
                            .getMessage()
                            .contains("Another task"));
                    stream.send("z");
                    assertEquals("z", await(first).toString(ISO_8859_1));
                }
            });
        }
    }

    @Test
    void closeWakesAReceiverAndALaterSendThrowsAndReleases() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                var stream = connectTo((reader, writer) -> reader.readAll());
                Task<ByteBuf> receiving = createTask(() -> stream.receive());
                sleep(Duration.ZERO);
                stream.close();
                assertNull(await(receiving));
                ByteBuf late = Unpooled.buffer().writeByte(1);
                assertThrows(IOException.class, () -> stream.send(late));
                assertEquals(0, late.refCnt());
            });
        }
    }

    @Test
    void writeEofFollowsTheMessagesAndEndsSending() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                try (var stream = connectTo((reader, writer) -> writer.write(reader.readAll()))) {
                    stream.send("q");
                    stream.transport().writeEof();
                    assertThrows(IllegalStateException.class, () -> stream.send("r"));
                    assertEquals("q", stream.receive().toString(ISO_8859_1));
                    assertNull(stream.receive());
                }
            });
        }
    }

    @Test
    void aDecodersFailureComesAfterTheGoodMessagesAndItsAnswerSurvivesUnreadInput() throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(serveLines(host, stream -> {
                    try {
                        while (true) {
                            stream.send(stream.receive());
                        }
                    } catch (TooLongFrameException tooLong) {
                        stream.send(" too long");
                    }
                }))) {
            peer.send("good\n" + "y".repeat(30) + "\n" + PIECE.repeat(100));
            assertEquals("good too long", peer.readAll());
        }
    }

    @Test
    @Needs(LINUX)
    void aMessageOfTheWrongTypeIsNamedInEitherDirection(Logs logs) throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline ->
                        pipeline.addLast(new MessageHandler(String.class, stream -> {
                            var refusal = assertThrows(IllegalArgumentException.class, () -> stream.send(42));
                            stream.send(Unpooled.wrappedBuffer(bytes(refusal.getMessage())));
                            stream.receive();
                        }))))) {
            assertTrue(peer.send("raw").readUntilCut().contains("cannot encode this java.lang.Integer"));
            String message = logs.take("The session of").getThrown().getMessage();
            assertTrue(message.contains("takes java.lang.String") && message.contains("ByteBuf"), message);
        }
    }

    @Test
    void sendingOnAMessageWithoutRetainingItIsExplained(Logs logs) throws Exception {
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline ->
                        pipeline.addLast(new MessageHandler(ByteBuf.class, stream -> {
                            stream.send(stream.receive());
                            stream.awaitEndOfInput();
                            stream.receive();
                        }))))) {
            assertEquals("a", peer.send("a").read(1));
            peer.halfClose().readUntilCut();
            assertTrue(logs.take("The session of").getThrown().getMessage().contains("call retain()"));
        }
    }

    @Test
    void aCodecThatIsInUseElsewhereFailsTheConnect() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                int port = Streams.startServer((reader, writer) -> {}, Host.LOOPBACK, 0)
                        .port();
                ChannelHandler once = new FixedLengthFrameDecoder(1);
                MessageStream.connect(Host.LOOPBACK, port, ByteBuf.class, once).close();
                assertTrue(assertThrows(
                                RuntimeException.class,
                                () -> MessageStream.connect(Host.LOOPBACK, port, ByteBuf.class, once))
                        .getMessage()
                        .contains("@Sharable"));
            });
        }
    }

    @Test
    void aServersCloseClientsFlushesWhatASessionSentAndEndsItsInput() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                String large = PIECE.repeat(100);
                AsyncEvent sending = new AsyncEvent();
                CompletableFuture<String> after = new CompletableFuture<>();
                Server server = MessageStream.startServer(
                        stream -> {
                            sending.set();
                            stream.send(large);
                            after.complete(stream.receive());
                        },
                        Host.LOOPBACK,
                        0,
                        String.class,
                        MessageStreamTest::lines);
                try (Peer peer = toThread(() -> Peer.connect(server.port()))) {
                    sending.await();
                    assertFalse(after.isDone());
                    server.closeClients();
                    assertEquals(large.length(), toThread(() -> peer.readAllBytes()).length);
                    assertNull(await(after));
                }
            });
        }
    }

    @Test
    @Tag("E2")
    void aCloseStraightAfterAnAbortDoesNotMakeAnEndOfIt() throws Exception {
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> {});
            host.run(() -> {
                var stream = MessageStream.connect(Host.LOOPBACK, port, ByteBuf.class);
                Task<ByteBuf> waiting = createTask(stream::receive);
                sleep(Duration.ZERO);
                stream.transport().abort();
                stream.close();
                assertThrows(IOException.class, waiting::await);
            });
        }
    }
}
