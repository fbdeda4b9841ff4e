package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncEvent;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class NettyLoopGroupTest {
    private static final String HOST = "127.0.0.1";

    private static void nameTheLoopThenEcho(StreamReader reader, StreamWriter writer) throws IOException {
        writer.write((getRunningLoop() + "\n").getBytes(UTF_8));
        writer.write(reader.readAll());
    }

    private static String line(StreamPair peer) throws IOException {
        return new String(peer.reader().readLine(), UTF_8).strip();
    }

    @ParameterizedTest
    @EnumSource
    void connectionsSpreadOverTheLoopsAndShutdownWaitsForThemAll(IoBackend io) throws Exception {
        assumeTrue(io.isAvailable());
        try (NettyLoopGroup group = NettyLoopGroup.create(3, io)) {
            Asyncio.run(() -> {
                Server server = await(group.startServer(NettyLoopGroupTest::nameTheLoopThenEcho, HOST, 0));
                List<StreamPair> peers = new ArrayList<>();
                Set<String> loops = new HashSet<>();
                while (peers.size() < 3) {
                    StreamPair peer = Streams.openConnection(HOST, server.port());
                    peers.add(peer);
                    loops.add(line(peer));
                }
                assertEquals(group.loops().stream().map(String::valueOf).collect(toSet()), loops);

                Task<?> shutdown = createTask(() -> server.shutdown(Duration.ofHours(1)));
                for (StreamPair peer : peers) {
                    assertFalse(shutdown.isDone());
                    peer.writer().write("late".getBytes(UTF_8));
                    peer.writer().writeEof();
                    assertEquals("late", line(peer));
                }
                await(shutdown);
                assertThrows(ConnectException.class, () -> Streams.openConnection(HOST, server.port()));
            });
        }
    }

    @Test
    void cancellingServeForeverFreesThePortAtOnceAndClosesTheClients() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(2)) {
            Asyncio.run(() -> {
                Server server = await(group.startServer(NettyLoopGroupTest::nameTheLoopThenEcho, HOST, 0));
                Task<?> serving = createTask(server::serveForever);
                StreamPair first = Streams.openConnection(HOST, server.port());
                StreamPair second = Streams.openConnection(HOST, server.port());
                assertFalse(line(first).equals(line(second)));
                serving.cancel();
                waitAll(List.of(serving));
                assertFalse(server.isServing());
                assertNull(first.reader().read(1));
                assertNull(second.reader().read(1));
            });
        }
    }

    @Test
    void aTakenPortFailsTheFuture() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(2)) {
            int port = group.startServer((reader, writer) -> {}, HOST, 0).get().port();
            assertThrows(
                    BindException.class,
                    () -> Asyncio.run(() -> await(group.startServer((reader, writer) -> {}, HOST, port))));
        }
    }

    @Test
    void messageStreamsRunOnAGroupAndOnALoopOfOurOwn() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(2)) {
            var protocols = MessageStream.protocols(
                    lines -> lines.send(lines.receive() + "!"),
                    String.class,
                    () -> List.of(new LineBasedFrameDecoder(80), new StringDecoder(), new StringEncoder()));
            Server server = group.createServer(protocols, HOST, 0).get();
            Asyncio.run(() -> {
                for (String word : List.of("a", "b")) {
                    // Left open, for the end of the run to close.
                    MessageStream<String, String> stream = MessageStream.connect(
                            HOST, server.port(), String.class, new StringDecoder(), new StringEncoder());
                    stream.send(word + "\n");
                    assertEquals(word + "!", stream.receive());
                }
            });
        }
    }

    @Test
    void runOnEachRunsOnEveryLoop() throws Exception {
        try (NettyLoopGroup group = NettyLoopGroup.create(3)) {
            Set<EventLoop> seen = ConcurrentHashMap.newKeySet();
            group.runOnEach(() -> {
                        sleep(Duration.ZERO);
                        seen.add(getRunningLoop());
                    })
                    .get();
            assertEquals(Set.copyOf(group.loops()), seen);
        }
    }

    @Test
    void aFailureOnOneLoopCancelsTheOthers() throws Exception {
        IOException failure = new IOException();
        CountDownLatch waiting = new CountDownLatch(2);
        CountDownLatch cancelled = new CountDownLatch(2);
        try (NettyLoopGroup group = NettyLoopGroup.create(3)) {
            var all = group.runOnEach(() -> {
                if (getRunningLoop() == group.loops().get(1)) {
                    Asyncio.toThread(() -> waiting.await());
                    throw failure;
                }
                try {
                    waiting.countDown();
                    new AsyncEvent().await();
                } finally {
                    cancelled.countDown();
                }
            });
            assertSame(failure, assertThrows(ExecutionException.class, all::get).getCause());
            cancelled.await();
        }
    }

    @Test
    void closeCancelsTasksWhoseFinallyBlocksMaySuspendAndClosesServers() throws Exception {
        CountDownLatch started = new CountDownLatch(2);
        CountDownLatch cleanedUp = new CountDownLatch(2);
        NettyLoopGroup group = NettyLoopGroup.create(2);
        Server server = group.startServer((reader, writer) -> {}, HOST, 0).get();
        for (NettyLoop loop : group.loops()) {
            Asyncio.runCoroutineThreadsafe(
                    () -> {
                        try {
                            started.countDown();
                            new AsyncEvent().await();
                        } finally {
                            sleep(Duration.ofMillis(5));
                            cleanedUp.countDown();
                        }
                    },
                    loop);
        }
        started.await();
        group.close();
        assertEquals(0, cleanedUp.getCount());
        assertTrue(group.loops().stream().allMatch(NettyLoop::isClosed));
        assertFalse(server.isServing());
        server.close();
        group.close();
    }

    @Test
    void aGroupNeedsALoop() {
        assertThrows(IllegalArgumentException.class, () -> NettyLoopGroup.create(0));
    }
}
