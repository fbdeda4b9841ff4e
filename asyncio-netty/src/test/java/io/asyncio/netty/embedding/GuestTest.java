package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.netty.embedding.Peer.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.contract.Recorder;
import io.asyncio.contract.Steps;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.LineBasedFrameDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A guest works on a channel that has been used, and leaves it as it found it. */
@Tag("embedding")
final class GuestTest {
    @ParameterizedTest
    @EnumSource
    void theHostsLimitOnAReadHoldsAgainAfterARemoval(IoBackend io) throws Exception {
        var hostsOwn = new AdaptiveRecvByteBufAllocator(64, 1024, 1024);
        AtomicInteger largest = new AtomicInteger();
        CompletableFuture<List<Object>> afterwards = new CompletableFuture<>();
        try (Host host = Host.start(io);
                Peer peer = Peer.connect(host.serve(pipeline -> {
                    ChannelConfig config = pipeline.channel().config().setRecvByteBufAllocator(hostsOwn);
                    pipeline.addLast("logger", new ChannelInboundHandlerAdapter());
                    pipeline.addLast(new StreamHandler((reader, writer) -> {
                        writer.write(reader.readLine());
                        NettyLoop.onLoop(() -> {
                            pipeline.replace(StreamHandler.class, "host", new SimpleChannelInboundHandler<ByteBuf>() {
                                private int total;

                                @Override
                                protected void channelRead0(ChannelHandlerContext ctx, ByteBuf data) {
                                    largest.accumulateAndGet(data.readableBytes(), Math::max);
                                    if ((total += data.readableBytes()) == 100_000) {
                                        afterwards.complete(List.of(
                                                config.getRecvByteBufAllocator(),
                                                config.getOption(ChannelOption.SO_LINGER),
                                                pipeline.toMap().keySet()));
                                    }
                                }
                            });
                        });
                    }));
                }))) {
            assertEquals("a\n", peer.send("a\n").read(2));
            peer.send("x".repeat(100_000));
            assertEquals(List.of(hostsOwn, -1, Set.of("logger", "host")), afterwards.get());
            assertTrue(largest.get() <= 1024, largest + " bytes in one read");
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("D1")
    void aDatagramChannelThatHasReadPassesWholeDatagramsAndGetsItsAllocatorBack(IoBackend io) throws Exception {
        CompletableFuture<ByteBufAllocator> before = new CompletableFuture<>();
        CompletableFuture<Integer> size = new CompletableFuture<>();
        try (Host host = Host.start(io);
                DatagramSocket peer = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            Channel channel = host.bindDatagrams(new SimpleChannelInboundHandler<Object>() {
                @Override
                protected void channelRead0(ChannelHandlerContext ctx, Object hello) {
                    ByteBufAllocator usual = ctx.alloc();
                    ctx.pipeline().replace(this, "ours", new ProtocolHandler(new DatagramProtocol() {
                        @Override
                        public void datagramReceived(byte[] data, InetSocketAddress sender) {
                            ctx.pipeline().remove("ours");
                            size.complete(data.length);
                        }
                    }));
                    before.complete(usual);
                }
            });
            // From the loop, so that one round of reads finds both. NIO reads all of a round before it passes any on.
            var large = new java.net.DatagramPacket(new byte[5000], 5000, channel.localAddress());
            channel.eventLoop()
                    .submit(() -> {
                        peer.send(new java.net.DatagramPacket(new byte[1], 1, channel.localAddress()));
                        if (io != IoBackend.NIO) {
                            peer.send(large);
                        }
                        return null;
                    })
                    .get();
            if (io == IoBackend.NIO) {
                before.get();
                peer.send(large);
            }
            assertEquals(5000, size.get());
            assertSame(before.get(), channel.alloc());
        }
    }

    @Test
    void aUnixChannelThatHasReadCanStillBeHalfClosed(@TempDir Path directory) throws Exception {
        Host.assumeUnixSockets(IoBackend.NIO);
        var address = UnixDomainSocketAddress.of(directory.resolve("s"));
        try (Host host = Host.start()) {
            new ServerBootstrap()
                    .group(host.netty())
                    .channel(NioServerDomainSocketChannel.class)
                    .childHandler(new ChannelInboundHandlerAdapter() {
                        @Override
                        public void channelRead(ChannelHandlerContext ctx, Object first) {
                            ctx.pipeline().replace(this, "ours", new StreamHandler((reader, writer) -> {
                                writer.write(reader.readExactly(1));
                                byte[] rest = reader.readAll();
                                sleep(Duration.ofMillis(10));
                                writer.write(rest);
                            }));
                            ctx.fireChannelRead(first);
                        }
                    })
                    .bind(address)
                    .sync();
            try (var peer = java.nio.channels.SocketChannel.open(address)) {
                peer.write(ByteBuffer.wrap(bytes("hello")));
                InputStream replies = Channels.newInputStream(peer);
                assertEquals('h', replies.read());
                peer.shutdownOutput();
                assertEquals("ello", Peer.text(replies.readAllBytes()));
            }
        }
    }

    @Test
    void behindAFrameCodecEmptyFramesPassBothWays() {
        Echo echo = new Echo();
        EmbeddedChannel channel = new EmbeddedChannel(
                new LineBasedFrameDecoder(100), new LengthFieldPrepender(1), new ProtocolHandler(echo));
        channel.writeInbound(Unpooled.wrappedBuffer(bytes("ab\n\nc\n")));
        channel.runPendingTasks();
        StringBuilder sent = new StringBuilder();
        for (ByteBuf out; (out = channel.readOutbound()) != null; out.release()) {
            sent.append(Peer.text(ByteBufUtil.getBytes(out)));
        }
        assertEquals("\2ab\0\1c", sent.toString());
        assertFalse(channel.finish());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("E8")
    void aHostThatClosesOrShutsDownOnABacklogCutsThePeer(boolean shutsDown) throws Exception {
        CompletableFuture<Channel> backedUp = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                    writer.write(new byte[32 << 20]);
                    backedUp.complete(pipeline.channel());
                    writer.drain();
                }))))) {
            Channel channel = backedUp.get();
            if (shutsDown) {
                host.close();
            } else {
                channel.close().sync();
            }
            peer.readUntilCut();
        }
    }

    @Test
    @Tag("E8")
    void aHostsShutdownDoesNotHandAProtocolHalfAnUploadAsWhole() throws Exception {
        Echo echo = new Echo();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(echo))))) {
            assertEquals("half", peer.send("half").read(4));
            host.close();
            assertInstanceOf(IOException.class, echo.lost.get());
        }
    }

    @Test
    void onLoopLeavesAnotherTasksLargeBacklogOnTheHeapAndCutsAStreamThatItOvertakes(Logs logs) throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Server server = await(getRunningLoop().createServer(() -> new Recorder().paused(), Host.LOOPBACK, 0));
                try (StreamWriter writer =
                        Streams.openConnection(Host.LOOPBACK, server.port()).writer()) {
                    Channel channel = writer.transport().unwrap(Channel.class);
                    await(createTask(() -> writer.write(new byte[32 << 20])));
                    long pending = NettyLoop.onLoop(
                            () -> channel.unsafe().outboundBuffer().totalPendingWriteBytes());
                    assertTrue(pending < 1 << 20, pending + " bytes are in Netty's buffer");
                    assertFalse(writer.isClosing());

                    NettyLoop.onLoop(() -> channel.write(Unpooled.wrappedBuffer(bytes("ahead"))));
                    assertThrows(IOException.class, writer::drain);
                }
            });
        }
        logs.take("onLoop wrote to its channel");
    }

    @Test
    @Tag("E8")
    void aHostsShutdownCutsAHandlerInMidReplyAndEndsOneThatWaitsForInput() throws Exception {
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                for (byte[] request; (request = reader.read(1)) != null; ) {
                    writer.write(request);
                    sleep(request[0] == 'b' ? Duration.ofHours(1) : Duration.ZERO);
                }
            })));
            try (Peer busy = Peer.connect(port);
                    Peer idle = Peer.connect(port)) {
                assertEquals("b", busy.send("b").read(1));
                assertEquals("i", idle.send("i").read(1));
                host.run(Steps::settle);
                host.close();
                busy.readUntilCut();
                assertEquals("", idle.readAll());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "direct", "direct and writeEof", "writeEof and removal"})
    void aReplyArrivesWholeHoweverItWasWritten(String how, @TempDir Path directory) throws Exception {
        byte[] reply = Peer.noise(8 << 20);
        Path path = Files.write(directory.resolve("reply"), reply);
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                    reader.readLine();
                    if (how.equals("file")) {
                        try (FileChannel file = FileChannel.open(path)) {
                            writer.sendFile(file);
                        }
                    } else if (how.startsWith("direct")) {
                        NettyLoop.onLoop(() -> pipeline.writeAndFlush(Unpooled.wrappedBuffer(reply)));
                    } else {
                        writer.write(reply);
                    }
                    if (how.contains("writeEof")) {
                        writer.writeEof();
                    }
                    if (how.contains("removal")) {
                        NettyLoop.onLoop(() -> pipeline.remove(StreamHandler.class));
                    }
                }))))) {
            assertArrayEquals(reply, (how.contains("removal") ? peer.send("\n") : peer.halfClose()).readAllBytes());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("E8")
    void aResetIsNoEndThoughAnotherHandlerMeetsItFirst(boolean byItsOwnWrite) throws Exception {
        CompletableFuture<Boolean> paused = new CompletableFuture<>();
        CompletableFuture<Boolean> wasReset = new CompletableFuture<>();
        CompletableFuture<IOException> outcome = new CompletableFuture<>();
        try (Host host = Host.start();
                Peer peer = Peer.connect(host.serve(pipeline -> pipeline.addLast(
                        new ChannelInboundHandlerAdapter() {
                            @Override
                            public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
                                ctx.close();
                            }
                        },
                        new StreamHandler((reader, writer) -> {
                            reader.readExactly(1);
                            writer.transport().pauseReading();
                            sleep(Duration.ZERO);
                            paused.complete(true);
                            await(wasReset);
                            if (byItsOwnWrite) {
                                NettyLoop.onLoop(() -> pipeline.writeAndFlush(Unpooled.wrappedBuffer(bytes("ping"))));
                            }
                            writer.transport().resumeReading();
                            try {
                                reader.readAll();
                                outcome.complete(null);
                            } catch (IOException cut) {
                                outcome.complete(cut);
                            }
                        }))))) {
            peer.send("half");
            paused.get();
            peer.reset();
            wasReset.complete(true);
            assertNotNull(outcome.get());
        }
    }
}
