package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.sockets.UnixSocketTest.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class ExistingSocketTest {
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private SocketChannel dialled;
    private SocketChannel accepted;

    private void pair(SocketAddress address, StandardProtocolFamily family) throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open(family).bind(address)) {
            dialled = SocketChannel.open(listener.getLocalAddress());
            accepted = listener.accept();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INET", "UNIX"})
    void bothEndsBecomeTransportsThatHalfCloseAndLoseNoEarlyBytes(
            StandardProtocolFamily family, @TempDir Path directory) throws Exception {
        pair(
                family == StandardProtocolFamily.UNIX ? UnixDomainSocketAddress.of(directory.resolve("s")) : LOOPBACK,
                family);
        dialled.write(ByteBuffer.wrap(bytes("early ")));
        run(IoBackend.NIO, () -> {
            Recorder server = await(
                            getRunningLoop().connectAcceptedSocket(() -> new Recorder().stayingOpen(), accepted))
                    .protocol();
            StreamPair client = Streams.openConnection(dialled, ConnectOptions.DEFAULT);
            assertEquals(accepted.getLocalAddress(), client.writer().remoteAddress());
            client.writer().write(bytes("late"));
            client.writer().writeEof();
            server.awaitEvent("eof");
            server.transport.write(server.bytes());
            server.transport.close();
            assertEquals("early late", text(client.reader().readAll()));
        });
        assertFalse(dialled.isOpen() || accepted.isOpen());
    }

    @Test
    void noDelayIsTurnedOnAndTlsWorksOnBothEnds() throws Exception {
        pair(LOOPBACK, StandardProtocolFamily.INET);
        run(IoBackend.NIO, () -> {
            Recorder server = new Recorder();
            getRunningLoop()
                    .connectAcceptedSocket(() -> server, accepted, ServerOptions.DEFAULT.withTls(TlsKit.SERVER));
            ConnectOptions options = ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT.withServerName("localhost"));
            Streams.openConnection(dialled, options).writer().write(bytes("secret"));
            server.awaitText("secret");
            assertNotNull(server.transport.sslSession());
            assertTrue(dialled.getOption(StandardSocketOptions.TCP_NODELAY));
            assertTrue(accepted.getOption(StandardSocketOptions.TCP_NODELAY));
        });
    }

    @Test
    void aCancellationOrAFailingFactoryClosesTheSocket() throws Exception {
        pair(LOOPBACK, StandardProtocolFamily.INET);
        run(IoBackend.NIO, () -> {
            getRunningLoop().createConnection(Recorder::new, dialled).cancel();
            ProtocolFactory<Recorder> failing = () -> {
                throw new IllegalStateException("no protocol");
            };
            assertThrows(
                    IllegalStateException.class,
                    () -> await(getRunningLoop().connectAcceptedSocket(failing, accepted)));
            assertFalse(dialled.isOpen() || accepted.isOpen());
        });
    }

    @Test
    void aSocketThatIsNotConnectedOrIsInUseIsRefusedAndStaysAsItWas() throws Exception {
        pair(LOOPBACK, StandardProtocolFamily.INET);
        try (SocketChannel fresh = SocketChannel.open();
                SocketChannel peer = accepted) {
            run(IoBackend.NIO, () -> {
                assertThrows(
                        IllegalArgumentException.class, () -> getRunningLoop().createConnection(Recorder::new, fresh));
                Recorder owner = await(getRunningLoop().createConnection(Recorder::new, dialled))
                        .protocol();
                assertThrows(
                        IllegalStateException.class, () -> getRunningLoop().createConnection(Recorder::new, dialled));
                peer.write(ByteBuffer.wrap(bytes("mine")));
                owner.awaitText("mine");
            });
            assertTrue(fresh.isOpen());
        }
    }

    @Test
    void aSocketThatRawCallsHaveUsedCanBeTakenOver() throws Exception {
        pair(LOOPBACK, StandardProtocolFamily.INET);
        try (SocketChannel peer = accepted) {
            run(IoBackend.NIO, () -> {
                dialled.configureBlocking(false);
                Future<byte[]> greeting = getRunningLoop().sockRecv(dialled, 10);
                settle();
                peer.write(ByteBuffer.wrap(bytes("raw")));
                assertEquals("raw", text(await(greeting)));
                Recorder owner = await(getRunningLoop().createConnection(Recorder::new, dialled))
                        .protocol();
                peer.write(ByteBuffer.wrap(bytes("cooked")));
                owner.awaitText("cooked");
            });
        }
    }

    @Test
    void aNativeBackEndRefusesItAndNamesTheOneThatWorks() throws Exception {
        pair(LOOPBACK, StandardProtocolFamily.INET);
        try (SocketChannel socket = dialled;
                SocketChannel peer = accepted) {
            run(IoBackend.EPOLL, () -> {
                var refusal = assertThrows(
                        UnsupportedOperationException.class,
                        () -> getRunningLoop().createConnection(Recorder::new, socket));
                assertTrue(refusal.getMessage().contains("NIO"), refusal.getMessage());
            });
            assertTrue(socket.isOpen() && peer.isOpen());
        }
    }
}
