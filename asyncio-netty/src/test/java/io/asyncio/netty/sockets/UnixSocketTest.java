package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.contract.Recorder;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.uring.IoUringServerDomainSocketChannel;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class UnixSocketTest {
    private Path path;

    @BeforeEach
    void choosePath(@TempDir Path directory) {
        path = directory.resolve("s");
    }

    static void run(IoBackend backend, Action main) throws Exception {
        assumeTrue(backend.isAvailable(), () -> backend.unavailabilityReason().orElseThrow());
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(main);
        }
    }

    private Server saying(String word) throws IOException {
        return Streams.startUnixServer((reader, writer) -> writer.write(bytes(word)), path);
    }

    private String hear() throws IOException {
        try (StreamPair peer = Streams.openUnixConnection(path)) {
            return text(peer.reader().readAll());
        }
    }

    private void assertSays(IOException failure, String words) {
        assertTrue(
                failure.getMessage().contains(path.toString())
                        && failure.getMessage().contains(words),
                failure.toString());
    }

    @ParameterizedTest
    @EnumSource
    void aLargeReplyLongAfterTheHalfCloseArrivesWhole(IoBackend backend) throws Exception {
        byte[] reply = pattern(4 << 20);
        run(backend, () -> {
            Streams.startUnixServer(
                    (reader, writer) -> {
                        assertEquals("request", text(reader.readAll()));
                        settle();
                        writer.write(reply);
                    },
                    path);
            try (StreamPair peer = Streams.openUnixConnection(path)) {
                peer.writer().write(bytes("request"));
                peer.writer().writeEof();
                assertArrayEquals(reply, peer.reader().readAll());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aHostsOwnUnixChannelHalfClosesToo(IoBackend backend) throws Exception {
        run(backend, () -> {
            var bound = new ServerBootstrap()
                    .group(NettyLoop.running().netty())
                    .channel(
                            switch (backend) {
                                case EPOLL -> EpollServerDomainSocketChannel.class;
                                case IO_URING -> IoUringServerDomainSocketChannel.class;
                                default -> NioServerDomainSocketChannel.class;
                            })
                    .childHandler(new StreamHandler((reader, writer) -> {
                        byte[] request = reader.readAll();
                        settle();
                        writer.write(request);
                    }))
                    .bind(
                            backend == IoBackend.NIO
                                    ? UnixDomainSocketAddress.of(path)
                                    : new DomainSocketAddress(path.toFile()));
            await(bound);
            try (StreamPair peer = Streams.openUnixConnection(path)) {
                peer.writer().write(bytes("request"));
                peer.writer().writeEof();
                assertEquals("request", text(peer.reader().readAll()));
            }
            await(bound.channel().close());
        });
    }

    @ParameterizedTest
    @EnumSource
    void addressesAreTheJdksOnEveryBackEnd(IoBackend backend) throws Exception {
        run(backend, () -> {
            Recorder accepted = new Recorder();
            Server server = await(getRunningLoop().createUnixServer(() -> accepted, path));
            Transport client = await(getRunningLoop().createUnixConnection(Recorder::new, path))
                    .transport();
            accepted.awaitEvent("made");
            SocketAddress address = UnixDomainSocketAddress.of(path);
            assertEquals(List.of(address), server.addresses());
            assertEquals(address, client.remoteAddress());
            assertEquals(address, accepted.transport.localAddress());
            assertThrows(IllegalStateException.class, server::port);
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S14")
    @Needs(LINUX)
    void aStaleFileIsReplaced(IoBackend backend) throws Exception {
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(path))
                .close();
        run(backend, () -> {
            assertSays(assertThrows(ConnectException.class, this::hear), "refused");
            saying("new");
            assertEquals("new", hear());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S14")
    void aLiveServersFileIsNot(IoBackend backend) throws Exception {
        run(backend, () -> {
            saying("first");
            assertSays(assertThrows(BindException.class, () -> saying("second")), "running server");
            assertEquals("first", hear());
        });
    }

    @Test
    @Tag("S14")
    @Needs(POSIX)
    void aBusyServersFileIsNot() throws Exception {
        var address = UnixDomainSocketAddress.of(path);
        try (var busy = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1)) {
            // A client that has left keeps its place until it is accepted.
            assertThrows(SocketException.class, () -> {
                for (int i = 0; i < 1000; i++) {
                    try (SocketChannel client = SocketChannel.open(StandardProtocolFamily.UNIX)) {
                        client.configureBlocking(false);
                        client.connect(address);
                    }
                }
            });
            run(IoBackend.NIO, () -> assertThrows(BindException.class, () -> saying("never")));
            assertTrue(Files.exists(path));
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S14")
    void aRegularFileIsNot(IoBackend backend) throws Exception {
        Files.writeString(path, "precious");
        run(backend, () -> assertSays(assertThrows(BindException.class, () -> saying("never")), "not a socket"));
        assertEquals("precious", Files.readString(path));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S14")
    @Needs(POSIX)
    void closingRemovesItsOwnFileAndNoOther(IoBackend backend) throws Exception {
        run(backend, () -> {
            Server old = saying("old");
            Files.delete(path);
            Server successor = saying("successor");
            old.close();
            old.waitClosed();
            settle();
            assertEquals("successor", hear());

            successor.close();
            assertFalse(Files.exists(path));
            saying("third");
            settle();
            assertEquals("third", hear());
        });
        assertFalse(Files.exists(path), "the end of the run closes the server");
    }

    @ParameterizedTest
    @EnumSource
    @Needs(LINUX)
    void aPathThatIsMissingOrTooLongIsNamed(IoBackend backend) throws Exception {
        run(backend, () -> {
            assertSays(assertThrows(SocketException.class, this::hear), "No such file");
            path = path.resolve("below");
            assertSays(assertThrows(BindException.class, () -> saying("never")), "No such file");
            path = path.getParent().resolveSibling("x".repeat(120));
            assertSays(assertThrows(BindException.class, () -> saying("never")), "106 bytes");
            assertSays(assertThrows(SocketException.class, this::hear), "106 bytes");
        });
    }
}
