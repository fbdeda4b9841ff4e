package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.runCoroutineThreadsafe;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.netty.NettyLoop.onLoop;
import static io.asyncio.netty.embedding.Peer.bytes;
import static io.asyncio.netty.embedding.Peer.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.CancelledError;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.asyncio.sync.AsyncEvent;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("embedding")
final class AttachedLoopTest {
    @Test
    void thereIsOneLoopForEachOfTheHostsAndItsHandlersFindItRunning() throws Exception {
        try (Host host = Host.start()) {
            NettyLoop loop = NettyLoop.attach(host.netty());
            assertSame(loop, NettyLoop.attach(host.netty()));
            assertSame(loop, host.netty().submit(Asyncio::getRunningLoop).get());
            assertSame(host.netty(), loop.netty());
        }
    }

    @Test
    void onlyTheHostRunsOrClosesIt() {
        try (Host host = Host.start()) {
            NettyLoop loop = host.loop();
            assertThrows(IllegalStateException.class, loop::runForever);
            assertThrows(IllegalStateException.class, loop::stop);
            assertTrue(assertThrows(IllegalStateException.class, loop::close)
                    .getMessage()
                    .contains("its host runs it"));
        }
    }

    @Test
    void attachingToAHostThatHasShutDownIsRefused() {
        EventLoop netty;
        try (Host host = Host.start()) {
            netty = host.netty();
        }
        assertThrows(IllegalStateException.class, () -> NettyLoop.attach(netty));
    }

    @ParameterizedTest
    @CsvSource({"NIO, Nio", "EPOLL, Epoll", "IO_URING, IoUring"})
    void connectionsServersAndEndpointsUseTheHostsKindOfIo(IoBackend io, String kind) throws Exception {
        try (Host host = Host.start(io)) {
            host.run(() -> {
                Echo accepted = new Echo();
                try (Server server = await(getRunningLoop().createServer(() -> accepted, Host.LOOPBACK, 0));
                        StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port());
                        DatagramStream udp = Streams.openDatagram(DatagramOptions.local(Host.LOOPBACK, 0))) {
                    peer.writer().write(bytes("hi"));
                    assertEquals("hi", text(peer.reader().readExactly(2)));
                    udp.send(bytes("me"), udp.localAddress());
                    assertEquals("me", text(udp.receive().data()));
                    for (var transport :
                            List.of(accepted.transport, peer.writer().transport())) {
                        Channel channel = transport.unwrap(Channel.class);
                        assertEquals(kind + "SocketChannel", channel.getClass().getSimpleName());
                        assertSame(host.netty(), channel.eventLoop());
                    }
                }
            });
        }
    }

    @Test
    void timersFireInOrderWhateverOrderTheyWereSetIn() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                getRunningLoop().callLater(Duration.ofHours(1), () -> {});
                sleep(Duration.ofMillis(1));
                List<Integer> fired = new ArrayList<>();
                var start = getRunningLoop().time();
                for (int millis : new int[] {30, 10, 20}) {
                    getRunningLoop().callAt(start.plus(Duration.ofMillis(millis)), () -> fired.add(millis));
                }
                sleep(Duration.ofMillis(40));
                assertEquals(List.of(10, 20, 30), fired);
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void endlessTasksAndCallbacksStarveNeitherTheHostsIoNorItsShutdown(IoBackend io) throws Exception {
        AtomicLong turns = new AtomicLong();
        CompletableFuture<Long> turnsToAnswer = new CompletableFuture<>();
        try (Host host = Host.start(io)) {
            int port = host.serve(pipeline -> pipeline.addLast(new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext ctx, Object message) {
                    ctx.writeAndFlush(message);
                }
            }));
            host.run(() -> {
                spin(turns);
                createTask(() -> {
                    while (true) {
                        sleep(Duration.ZERO);
                    }
                });
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                    long before = turns.get();
                    for (int round = 0; round < 10; round++) {
                        peer.writer().write(bytes("x"));
                        peer.reader().readExactly(1);
                    }
                    turnsToAnswer.complete(turns.get() - before);
                }
            });
        }
        // Starved of polls, the loop would make millions of turns for each round.
        assertTrue(turnsToAnswer.get() < 10_000, turnsToAnswer.get() + " turns");
    }

    private static void spin(AtomicLong turns) {
        turns.incrementAndGet();
        getRunningLoop().callSoon(() -> spin(turns));
    }

    @ParameterizedTest
    @EnumSource
    void theHostsShutdownCancelsTasksAndRunsTheirFinallyBlocks(IoBackend io) throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        Echo echo = new Echo();
        NettyLoop loop;
        CompletableFuture<?> result;
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(echo))))) {
            loop = host.loop();
            result = runCoroutineThreadsafe(
                    () -> {
                        try {
                            new AsyncEvent().await();
                        } catch (CancelledError cancellation) {
                            events.add(cancellation.getMessage());
                            throw cancellation;
                        } finally {
                            await(createTask(() -> events.add("a finally block may await")));
                        }
                    },
                    loop);
            runCoroutineThreadsafe(
                    () -> {
                        try {
                            try {
                                new AsyncEvent().await();
                            } finally {
                                sleep(Duration.ofHours(1));
                            }
                        } finally {
                            events.add("but is not waited for");
                        }
                    },
                    loop);
            host.run(() -> sleep(Duration.ZERO));
            assertEquals("x", peer.send("x").read(1));
            host.close();
            assertEquals("", peer.readAll());
        }
        assertEquals(
                List.of("the host's event loop is shutting down", "a finally block may await", "but is not waited for"),
                events);
        assertTrue(result.isCancelled() && loop.isClosed() && echo.lost.isDone());
    }

    @Test
    void onLoopRunsOnTheHostsThreadWithNothingBetween() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                List<String> order = new ArrayList<>();
                getRunningLoop().callSoon(() -> order.add("callback"));
                assertFalse(host.netty().inEventLoop());
                assertTrue(onLoop(() -> host.netty().inEventLoop()));
                IOException failure = new IOException();
                assertSame(
                        failure,
                        assertThrows(
                                IOException.class,
                                () -> onLoop(() -> {
                                    order.add("job");
                                    if (!order.isEmpty()) {
                                        throw failure;
                                    }
                                })));
                assertEquals(List.of("job"), order);
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void writesThroughTheTransportAndThroughOnLoopKeepTheirOrder(IoBackend io) throws Exception {
        String backlog = "c".repeat(8 << 20);
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                    writer.write(bytes("a"));
                    onLoop(() -> pipeline.writeAndFlush(Unpooled.wrappedBuffer(bytes("B"))));
                    writer.write(bytes(backlog));
                    sleep(Duration.ZERO);
                    onLoop(() -> pipeline.writeAndFlush(Unpooled.wrappedBuffer(bytes("D"))));
                    writer.write(bytes("e"));
                }))))) {
            String all = peer.readAll();
            assertEquals(backlog.length() + 4, all.length());
            assertEquals("aBcDe", all.substring(0, 3) + all.substring(all.length() - 2));
        }
    }

    @Test
    void theWatchdogNamesASyncInATaskAndTheFix(Logs logs) throws Exception {
        CompletableFuture<ChannelPromise> stuckOn = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                    ChannelPromise promise = pipeline.newPromise();
                    stuckOn.complete(promise);
                    promise.sync();
                }))))) {
            try {
                String warning =
                        logs.take("sync() and await() on a Netty future").getMessage();
                assertTrue(warning.contains("Asyncio.await(future)") && warning.contains("AttachedLoopTest"), warning);
            } finally {
                stuckOn.get().setSuccess();
            }
            assertEquals("", peer.readAll());
        }
    }
}
