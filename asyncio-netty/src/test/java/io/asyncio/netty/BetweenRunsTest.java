package io.asyncio.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Future;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.support.Logs;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A program of callbacks, which uses its loop while that is not running. */
final class BetweenRunsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private static NettyLoop create(IoBackend backend) {
        assumeTrue(backend.isAvailable());
        return NettyLoop.create(backend);
    }

    private static Transport connect(NettyLoop loop, ServerSocket listener, Protocol protocol) throws Exception {
        return loop.runUntilComplete(loop.createConnection(() -> protocol, "127.0.0.1", listener.getLocalPort()))
                .transport();
    }

    @ParameterizedTest
    @EnumSource
    void inputWaitsForTheNextRunAndOutputLeavesInIt(IoBackend backend) throws Exception {
        try (NettyLoop loop = create(backend);
                ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            Future<String> received = loop.createFuture();
            Transport transport = connect(loop, listener, new Protocol() {
                @Override
                public void dataReceived(byte[] data) {
                    received.setResult(new String(data, UTF_8));
                }
            });
            try (Socket peer = listener.accept()) {
                peer.getOutputStream().write('a');
                transport.write("b".getBytes(UTF_8));
                assertFalse(received.isDone());

                assertEquals("a", loop.runUntilComplete(received));
                assertEquals('b', peer.getInputStream().read());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatIsClosedBetweenRunsFreesItsPortAtOnce(IoBackend backend) throws Exception {
        try (NettyLoop loop = create(backend)) {
            Server server = loop.runUntilComplete(loop.createServer(Echo::new, "127.0.0.1", 0));
            server.close();
            assertThrows(ConnectException.class, () -> new Socket(LOOPBACK, server.port()).close());
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingTheLoopStillSendsALastSmallWrite(IoBackend backend) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            try (NettyLoop loop = create(backend)) {
                Transport transport = connect(loop, listener, new Protocol() {});
                transport.write("bye".getBytes(UTF_8));
                transport.close();
            }
            try (Socket peer = listener.accept()) {
                assertEquals("bye", new String(peer.getInputStream().readAllBytes(), UTF_8));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingTheLoopOverABacklogReportsItAndResetsThePeer(IoBackend backend, Logs logs) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
            NettyLoop loop = create(backend);
            connect(loop, listener, new Protocol() {}).write(new byte[32 << 20]);
            try (Socket peer = listener.accept()) {
                loop.close();
                logs.take("unsent bytes");
                assertThrows(SocketException.class, () -> peer.getInputStream().readAllBytes());
            }
        }
    }
}
