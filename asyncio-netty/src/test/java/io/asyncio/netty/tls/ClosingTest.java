package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.netty.tls.TlsKit.CLIENT;
import static io.asyncio.netty.tls.TlsKit.LOCALHOST;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.assertMentions;
import static io.asyncio.netty.tls.TlsKit.blockingClient;
import static io.asyncio.netty.tls.TlsKit.channelOf;
import static io.asyncio.netty.tls.TlsKit.clientOf;
import static io.asyncio.netty.tls.TlsKit.host;
import static io.asyncio.netty.tls.TlsKit.run;
import static io.asyncio.netty.tls.TlsKit.serve;
import static io.asyncio.netty.tls.TlsKit.serverOf;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.time.Duration;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a TLS connection ends and pushes back: alike under our own TLS and behind a host's {@code SslHandler}. */
final class ClosingTest {
    enum Setup {
        NIO,
        EPOLL,
        IO_URING,
        HOSTED
    }

    private interface PortTest {
        void run(int port) throws Exception;
    }

    private static void serving(Setup setup, Recorder protocol, PortTest test) throws Exception {
        if (setup != Setup.HOSTED) {
            run(
                    IoBackend.valueOf(setup.name()),
                    () -> test.run(serve(SERVER, protocol).port()));
            return;
        }
        var netty = SslContextBuilder.forServer(LOCALHOST.keys().getPrivate(), LOCALHOST.chain())
                .build();
        run(() -> test.run(host(netty.newHandler(ByteBufAllocator.DEFAULT), new ProtocolHandler(protocol))));
    }

    private static StreamPair client(int port) throws IOException {
        return Streams.openConnection("localhost", port, clientOf(CLIENT));
    }

    private interface BlockingTest<T> {
        T run(Socket socket, SSLSocket tls) throws Exception;
    }

    private static <T> Task<T> blocking(int port, String version, BlockingTest<T> test) {
        return createTask(() -> toThread(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return test.run(socket, blockingClient(socket, version));
            }
        }));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L6")
    void thereIsNoHalfCloseAndCloseNotifyIsTheEndOfTheStream(Setup setup) throws Exception {
        Recorder server = new Recorder();
        serving(setup, server, port -> {
            StreamPair peer = client(port);
            assertFalse(peer.writer().canWriteEof());
            assertThrows(UnsupportedOperationException.class, peer.writer()::writeEof);
            peer.writer().write(bytes("bye"));
            peer.close();
            assertNull(server.awaitLoss());
            server.assertEvents("made data eof lost");
            assertFalse(server.transport.canWriteEof());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L6")
    void aLargeReplyLongAfterCloseNotifyIsDeliveredOnTls13(Setup setup) throws Exception {
        byte[] reply = pattern(6 << 20);
        Recorder server = new Recorder().stayingOpen();
        serving(setup, server, port -> {
            Task<byte[]> received = blocking(port, "TLSv1.3", (socket, tls) -> {
                tls.getOutputStream().write(bytes("request"));
                tls.shutdownOutput();
                return tls.getInputStream().readAllBytes();
            });
            server.awaitEvent("eof");
            settle();
            server.transport.write(reply);
            server.transport.close();
            assertArrayEquals(reply, await(received));
            assertNull(server.awaitLoss());
            assertEquals("request", server.text());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L6")
    void onTls12AReplyAfterCloseNotifyIsLostWithAnError(Setup setup) throws Exception {
        Recorder server = new Recorder().stayingOpen();
        serving(setup, server, port -> {
            StreamPair peer = Streams.openConnection("localhost", port, clientOf(CLIENT.withVersions("TLSv1.2")));
            peer.close();
            server.awaitEvent("eof");
            server.write("too late");
            assertInstanceOf(IOException.class, server.awaitLoss());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L7")
    void anEndWithoutCloseNotifyIsAnErrorAfterTheData(Setup setup) throws Exception {
        Recorder server = new Recorder().paused();
        serving(setup, server, port -> {
            await(blocking(port, "TLSv1.2", (socket, tls) -> {
                tls.getOutputStream().write(bytes("a part"));
                return null;
            }));
            settle();
            server.transport.resumeReading();
            assertMentions(assertInstanceOf(SSLException.class, server.awaitLoss()), "close_notify");
            server.assertEvents("made data lost");
            assertEquals("a part", server.text());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L11")
    @Tag("L7")
    void anAbortSendsNoCloseNotifySoThatTheReaderGetsTheDataAndThenAnError(Setup setup) throws Exception {
        Recorder server = new Recorder();
        serving(setup, server, port -> {
            StreamPair peer = client(port);
            server.awaitEvent("made");
            server.write("cut\n");
            until(() -> server.transport.writeBufferSize() == 0, server);
            server.transport.abort();
            assertNull(server.awaitLoss());
            until(() -> peer.reader().exception() != null, "no failure");
            assertEquals("cut\n", text(peer.reader().readLine()));
            assertThrows(SSLException.class, peer.reader()::readLine);
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L11")
    void whilePausedDataAndCloseNotifyAreHeldInOrder(Setup setup) throws Exception {
        Recorder server = new Recorder().paused();
        serving(setup, server, port -> {
            try (StreamPair peer = client(port)) {
                peer.writer().write(bytes("held"));
            }
            server.awaitEvent("made");
            settle();
            server.assertEvents("made");
            server.transport.resumeReading();
            assertNull(server.awaitLoss());
            server.assertEvents("made data eof lost");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L8")
    void closingSendsCloseNotifyAndDoesNotWaitForThePeers(Setup setup) throws Exception {
        Recorder server = new Recorder();
        server.on("made", () -> {
            server.write("last words");
            server.transport.close();
        });
        serving(setup, server, port -> {
            StreamPair peer = client(port);
            assertEquals("last words", text(peer.reader().readAll()));
            assertNull(server.awaitLoss());
            server.assertEvents("made lost");
            assertFalse(peer.writer().isClosing());
            peer.close();
            until(() -> !channelOf(server.transport).isOpen(), "the socket still open");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L10")
    @Tag("X4")
    void inputThatCrossesOurCloseNotifyNeitherFailsTheCloseNorCutsTheReply(Setup setup) throws Exception {
        byte[] reply = pattern(1 << 20);
        Recorder server = new Recorder();
        server.on("data", () -> {
            server.transport.write(reply);
            server.transport.close();
        });
        serving(setup, server, port -> {
            Task<byte[]> received = blocking(port, "TLSv1.3", (socket, tls) -> {
                ByteArrayOutputStream all = new ByteArrayOutputStream();
                tls.getOutputStream().write(new byte[100_000]);
                byte[] piece = new byte[16_384];
                for (int count; (count = tls.getInputStream().read(piece)) != -1; ) {
                    all.write(piece, 0, count);
                    tls.getOutputStream().write(1);
                }
                return all.toByteArray();
            });
            assertArrayEquals(reply, await(received));
            assertNull(server.awaitLoss());
        });
    }

    @ParameterizedTest
    @EnumSource
    void aReplyThatFillsTheSocketReachesAPeerThatHasEndedItsOutput(IoBackend backend) throws Exception {
        byte[] reply = pattern(1 << 20);
        run(backend, () -> {
            Server server = Streams.startServer(
                    (reader, writer) -> writer.write(reply),
                    "127.0.0.1",
                    0,
                    serverOf(SERVER).withOption(StandardSocketOptions.SO_SNDBUF, 32 << 10));
            byte[] received = toThread(() -> {
                try (Socket socket = new Socket()) {
                    socket.setReceiveBufferSize(32 << 10);
                    socket.connect(server.addresses().get(0));
                    SSLSocket secure = blockingClient(socket, "TLSv1.3");
                    secure.shutdownOutput();
                    if (!socket.isOutputShutdown()) {
                        socket.shutdownOutput();
                    }
                    // For the socket to fill.
                    Thread.sleep(100);
                    return secure.getInputStream().readAllBytes();
                }
            });
            assertArrayEquals(reply, received);
        });
    }

    @Test
    @Tag("L9")
    void aSlowReaderGetsAllAndACleanEndThoughThatTakesLongerThanTheStallTimeout() throws Exception {
        byte[] reply = pattern(400_000);
        Duration stallTimeout = Duration.ofSeconds(1);
        run(() -> {
            Server server = Streams.startServer(
                    (reader, writer) -> {
                        channelOf(writer.transport()).config().setOption(ChannelOption.SO_SNDBUF, 4096);
                        writer.write(reply);
                    },
                    "127.0.0.1",
                    0,
                    serverOf(SERVER).withStallTimeout(stallTimeout));
            byte[] received = toThread(() -> {
                try (Socket socket = new Socket()) {
                    socket.setReceiveBufferSize(4096);
                    socket.connect(server.addresses().get(0));
                    InputStream in = blockingClient(socket, "TLSv1.3").getInputStream();
                    ByteArrayOutputStream all = new ByteArrayOutputStream();
                    // Slowly enough that the first 256 KiB, which leave in one send, take longer than the timeout.
                    for (int i = 0; i < 11; i++) {
                        all.write(in.readNBytes(16_384));
                        Thread.sleep(200);
                    }
                    all.write(in.readAllBytes());
                    return all.toByteArray();
                }
            });
            assertArrayEquals(reply, received);
        });
    }

    @Test
    @Tag("L9")
    void aPeerThatTakesNothingIsCutOffAtTheStallTimeout(Logs logs) throws Exception {
        run(() -> {
            Recorder client = new Recorder();
            ConnectOptions options = clientOf(CLIENT).withStallTimeout(Duration.ofMillis(50));
            await(getRunningLoop()
                    .createConnection(
                            () -> client,
                            "localhost",
                            serve(SERVER, new Recorder().paused()).port(),
                            options));
            channelOf(client.transport).config().setOption(ChannelOption.SO_SNDBUF, 4096);
            client.transport.write(new byte[4 << 20]);
            client.transport.close();
            assertMentions(client.awaitLoss(), "stallTimeout");
        });
        logs.take("stallTimeout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("L9")
    void aCloseNotifyThatCannotLeaveIsWaitedForUpToTheStallTimeout(boolean roomComes) throws Exception {
        run(() -> {
            Recorder server = new Recorder();
            ConnectOptions options = clientOf(CLIENT).withStallTimeout(Duration.ofMillis(roomComes ? 60_000 : 50));
            StreamPair peer =
                    Streams.openConnection("localhost", serve(SERVER, server).port(), options);
            server.awaitEvent("made");
            Channel channel = channelOf(peer.writer().transport());
            ChannelHandler fullKernel = new ChannelOutboundHandlerAdapter() {
                @Override
                public void flush(ChannelHandlerContext ctx) {}
            };
            NettyLoop.onLoop(() -> channel.pipeline().addFirst(fullKernel));
            peer.close();
            peer.writer().waitClosed();
            if (roomComes) {
                settle();
                assertTrue(channel.isOpen());
                NettyLoop.onLoop(() -> channel.pipeline().remove(fullKernel).flush());
            }
            assertEquals(roomComes, server.awaitLoss() == null, server.toString());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L12")
    void theBacklogCountsWhatLiesBelowTls(Setup setup) throws Exception {
        byte[] flood = pattern(4 << 20);
        Recorder server = new Recorder();
        serving(setup, server, port -> {
            Recorder client = new Recorder().paused();
            await(getRunningLoop().createConnection(() -> client, "localhost", port, clientOf(CLIENT)));
            server.awaitEvent("made");
            assertEquals(new WriteBufferLimits(128 * 1024, 512 * 1024), server.transport.writeBufferLimits());
            assertEquals(WriteBufferLimits.TLS, client.transport.writeBufferLimits());
            Channel channel = channelOf(server.transport);
            channel.config().setOption(ChannelOption.SO_SNDBUF, 32_768);
            server.transport.write(flood);
            settle();
            server.assertEvents("made pause");
            assertTrue(server.transport.writeBufferSize() > flood.length / 2);

            client.on("data", () -> {
                long below =
                        NettyLoop.onLoop(() -> channel.unsafe().outboundBuffer().totalPendingWriteBytes());
                assertTrue(server.transport.writeBufferSize() >= below * 0.9, below + " bytes lie below TLS");
            });
            client.transport.resumeReading();
            client.awaitSize(flood.length);
            assertArrayEquals(flood, client.bytes());
            server.awaitEvent("resume");
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("L13")
    void afterTheLossEverythingCanStillBeAskedAndRepeated(Setup setup) throws Exception {
        Recorder server = new Recorder();
        serving(setup, server, port -> {
            StreamPair peer = client(port);
            server.awaitEvent("made");
            server.transport.close();
            server.transport.close();
            assertNull(peer.reader().read(1));
            peer.close();
            until(() -> !channelOf(server.transport).isRegistered(), server);
            server.transport.close();
            server.write("dropped");
            server.transport.abort();
            assertEquals("TLSv1.3", server.transport.sslSession().getProtocol());
            assertEquals(peer.writer().localAddress(), server.transport.remoteAddress());
            server.assertEvents("made lost");
        });
    }

    @ParameterizedTest
    @EnumSource
    void bytesThatAreNotTlsAfterTheHandshakeAreAnError(Setup setup) throws Exception {
        Recorder server = new Recorder();
        serving(setup, server, port -> {
            await(blocking(port, "TLSv1.2", (socket, tls) -> {
                tls.getOutputStream().write(bytes("protected"));
                socket.getOutputStream().write(bytes("in the clear"));
                return null;
            }));
            assertInstanceOf(SSLException.class, server.awaitLoss());
            assertEquals("protected", server.text());
        });
    }

    @ParameterizedTest
    @EnumSource
    void whatFollowsCloseNotifyIsNotKept(Setup setup) throws Exception {
        Recorder server = new Recorder().stayingOpen();
        serving(setup, server, port -> {
            StreamPair peer = client(port);
            Channel channel = channelOf(peer.writer().transport());
            await(NettyLoop.onLoop(
                    () -> channel.pipeline().get(SslHandler.class).closeOutbound()));
            server.awaitEvent("eof");
            var allocator = new UnpooledByteBufAllocator(true);
            channelOf(server.transport).config().setAllocator(allocator);
            ByteBuf junk = Unpooled.wrappedBuffer(new byte[16 << 20]);
            await(NettyLoop.onLoop(
                    () -> channel.pipeline().context(SslHandler.class).writeAndFlush(junk)));
            assertTrue(
                    allocator.metric().usedDirectMemory() < 1 << 20,
                    allocator.metric().toString());
            server.write("still here\n");
            assertEquals("still here\n", text(peer.reader().readLine()));
        });
    }
}
