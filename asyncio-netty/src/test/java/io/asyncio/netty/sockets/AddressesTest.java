package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.sockets.UnixSocketTest.run;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.LOOPBACK_ALIASES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Task;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The names are in the tests' hosts file: two.test is 127.0.0.2 and then 127.0.0.1; both.test is ::1 and 127.0.0.1. */
final class AddressesTest {
    private static final String IPV6 = "0:0:0:0:0:0:0:1";
    private static final ConnectOptions HAPPY = ConnectOptions.DEFAULT.withHappyEyeballsDelay(Duration.ofMillis(20));
    private static final ClientHandler SAYS_WHERE_IT_IS =
            (reader, writer) -> writer.write(bytes(host(writer.transport().localAddress())));

    private static String host(SocketAddress address) {
        return ((InetSocketAddress) address).getAddress().getHostAddress();
    }

    private static List<InetSocketAddress> at(int port, String... hosts) {
        return Stream.of(hosts)
                .map(host -> InetSocketAddress.createUnresolved(host, port))
                .toList();
    }

    private static Server serve(String... hosts) throws IOException {
        return Streams.startServer(SAYS_WHERE_IT_IS, at(0, hosts), ServerOptions.DEFAULT);
    }

    private static String hear(String host, int port, ConnectOptions options) throws IOException {
        try (StreamPair peer = Streams.openConnection(host, port, options)) {
            return text(peer.reader().readAll());
        }
    }

    private static String hear(String host, int port) throws IOException {
        return hear(host, port, ConnectOptions.DEFAULT);
    }

    private static void assumeIpv6() throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "IPv6 is off");
    }

    @ParameterizedTest
    @EnumSource
    void anIpv6ServerServesIpv6ClientsAlone(IoBackend backend) throws Exception {
        assumeIpv6();
        run(backend, () -> {
            int port = serve("::1").port();
            try (StreamPair peer = Streams.openConnection("::1", port)) {
                assertEquals(IPV6, text(peer.reader().readAll()));
                assertEquals(
                        new InetSocketAddress("::1", port),
                        peer.writer().transport().remoteAddress());
            }
            assertEquals(IPV6, hear("[::1]", port));
            assertThrows(ConnectException.class, () -> hear("127.0.0.1", port));
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("C3")
    void aNameOfBothFamiliesReachesAServerOfEither(IoBackend backend) throws Exception {
        assumeIpv6();
        run(backend, () -> {
            for (String only : List.of(IPV6, "127.0.0.1")) {
                try (Server server = serve(only)) {
                    assertEquals(only, hear("both.test", server.port()));
                    assertEquals(only, hear("both.test", server.port(), HAPPY));
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("C3")
    @Needs(LOOPBACK_ALIASES)
    void aNamesAddressesAreTriedInTurnAndEveryRefusalIsKept(IoBackend backend) throws Exception {
        run(backend, () -> {
            Server second = serve("127.0.0.1");
            int port = second.port();
            assertEquals(
                    List.of("127.0.0.2", "127.0.0.1"),
                    await(getRunningLoop().getAddrInfo("two.test", port)).stream()
                            .map(AddressesTest::host)
                            .toList());
            assertEquals("127.0.0.1", hear("two.test", port));
            Server first = Streams.startServer(SAYS_WHERE_IT_IS, "127.0.0.2", port);
            assertEquals("127.0.0.2", hear("two.test", port));
            first.close();
            second.close();
            settle();
            ConnectException refusal = assertThrows(ConnectException.class, () -> hear("two.test", port));
            assertTrue(refusal.getMessage().contains("127.0.0.2"), refusal::toString);
            assertEquals(ConnectException.class, refusal.getSuppressed()[0].getClass());
            assertTrue(refusal.getSuppressed()[0].getMessage().contains("127.0.0.1"));
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("C3")
    @Needs(LINUX)
    void onlyHappyEyeballsGetPastAnAddressThatDoesNotAnswer(IoBackend backend) throws Exception {
        run(backend, () -> {
            int port = serve("127.0.0.1").port();
            // Linux holds one client more than the backlog, and ignores the rest.
            try (var full = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.2"));
                    var one = new Socket(full.getInetAddress(), port);
                    var two = new Socket(full.getInetAddress(), port)) {
                assertTrue(one.isConnected() && two.isConnected());
                Task<String> inTurn = createTask(() -> hear("two.test", port));
                assertEquals("127.0.0.1", hear("two.test", port, HAPPY));
                assertFalse(inTurn.isDone());
                inTurn.cancel();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @Needs(LOOPBACK_ALIASES)
    void aClientConnectsFromItsLocalAddressOrSaysWhyNot(IoBackend backend) throws Exception {
        run(backend, () -> {
            int port = Streams.startServer(
                            (reader, writer) ->
                                    writer.write(bytes(host(writer.transport().remoteAddress()))),
                            "127.0.0.1",
                            0)
                    .port();
            assertEquals("127.0.0.9", hear("127.0.0.1", port, ConnectOptions.DEFAULT.withLocalAddress("127.0.0.9", 0)));
            var otherFamily = ConnectOptions.DEFAULT.withLocalAddress("::1", 0);
            var mismatch = assertThrows(SocketException.class, () -> hear("127.0.0.1", port, otherFamily));
            assertTrue(mismatch.getMessage().contains("another family"), mismatch::toString);
            int taken = serve("127.0.0.9").port();
            var inUse = ConnectOptions.DEFAULT.withLocalAddress("127.0.0.9", taken);
            var refusal = assertThrows(BindException.class, () -> hear("127.0.0.1", port, inUse));
            assertTrue(refusal.getMessage().contains("127.0.0.9:" + taken), refusal::toString);
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S1")
    @Needs(LOOPBACK_ALIASES)
    void aServerListensOnceOnEachAddressOfItsHostsAndOnOnePort(IoBackend backend) throws Exception {
        assumeIpv6();
        run(backend, () -> {
            Server server = serve("two.test", "both.test", "127.0.0.3");
            List<String> hosts = List.of("127.0.0.2", "127.0.0.1", IPV6, "127.0.0.3");
            assertEquals(
                    hosts, server.addresses().stream().map(AddressesTest::host).toList());
            for (String host : hosts) {
                assertEquals(host, hear(host, server.port()));
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S1")
    @Needs(LOOPBACK_ALIASES)
    void ifOneAddressIsTakenItIsNamedAndNoneIsKept(IoBackend backend) throws Exception {
        run(backend, () -> {
            int port = serve("127.0.0.1").port();
            BindException refusal =
                    assertThrows(BindException.class, () -> Streams.startServer(SAYS_WHERE_IT_IS, "two.test", port));
            assertTrue(refusal.getMessage().contains("127.0.0.1"), refusal::toString);
            settle();
            assertThrows(ConnectException.class, () -> hear("127.0.0.2", port));
        });
    }
}
