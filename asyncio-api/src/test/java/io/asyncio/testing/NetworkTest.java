package io.asyncio.testing;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.text;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Virtual;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Addresses, names and buffers of the in-memory network. */
class NetworkTest {
    static void run(NetworkOptions options, Action main) throws Exception {
        try (Runner runner = new Runner(() -> new VirtualLoop(options))) {
            runner.run(main);
        }
    }

    private static Server greeter(String greeting, String host, int port) throws Exception {
        return Streams.startServer((reader, writer) -> writer.write(bytes(greeting)), host, port);
    }

    private static String fetch(String host, int port) throws Exception {
        return fetch(InetSocketAddress.createUnresolved(host, port), ConnectOptions.DEFAULT);
    }

    private static String fetch(SocketAddress address, ConnectOptions options) throws Exception {
        try (StreamPair peer = Streams.openConnection(address, options)) {
            return text(peer.reader().readAll());
        }
    }

    @Test
    void eachNameIsAHostOfItsOwn() throws Exception {
        Virtual.run(() -> {
            greeter("one", "one.test", 80);
            greeter("two", "two.test", 80);
            greeter("local", "127.0.0.1", 80);
            greeter("six", "::1", 80);
            assertEquals("one", fetch("ONE.test", 80));
            assertEquals("two", fetch("two.test", 80));
            assertEquals("local", fetch("localhost", 80));
            assertEquals("six", fetch("::1", 80));
            assertThrows(ConnectException.class, () -> fetch("three.test", 80));
        });
    }

    @Test
    void aWildcardTakesItsPortOnEveryAddress() throws Exception {
        Virtual.run(() -> {
            greeter("four", "0.0.0.0", 80);
            greeter("both", "::", 81);
            assertEquals("four", fetch("any.test", 80));
            assertEquals("both", fetch("127.0.0.1", 81));
            assertThrows(ConnectException.class, () -> fetch("::1", 80));
            assertThrows(BindException.class, () -> greeter("", "127.0.0.1", 80));
            assertThrows(BindException.class, () -> greeter("", "0.0.0.0", 81));
        });
    }

    @Test
    void aHostCanBeUnknown() throws Exception {
        run(NetworkOptions.DEFAULT.withHost("gone.test"), () -> {
            for (String host : List.of("gone.test", "any.invalid", "127.0.0.256", "::nonsense")) {
                var failure = assertThrows(UnknownHostException.class, () -> fetch(host, 80));
                assertTrue(failure.getMessage().contains(host), failure.getMessage());
            }
        });
    }

    @Test
    @Tag("C3")
    void eachAddressIsTriedAndTheFirstFailureLeads() throws Exception {
        run(NetworkOptions.DEFAULT.withHost("twin.test", "127.0.0.2", "127.0.0.3"), () -> {
            assertEquals(2, await(getRunningLoop().getAddrInfo("twin.test", 80)).size());
            ConnectException failure = assertThrows(ConnectException.class, () -> fetch("twin.test", 80));
            assertEquals(
                    1,
                    Arrays.stream(failure.getSuppressed())
                            .filter(ConnectException.class::isInstance)
                            .count());

            greeter("second", "127.0.0.3", 80);
            assertEquals("second", fetch("twin.test", 80));
        });
    }

    @Test
    @Tag("C3")
    void aStalledAddressBlocksTheNextUnlessEyeballsAreHappy() throws Exception {
        run(NetworkOptions.DEFAULT.withHost("twin.test", "127.0.0.2", "127.0.0.3"), () -> {
            var stalled = ServerOptions.DEFAULT.withStartServing(false).withBacklog(1);
            await(getRunningLoop().createServer(Recorder::new, "127.0.0.2", 80, stalled));
            Streams.openConnection("127.0.0.2", 80);
            greeter("second", "127.0.0.3", 80);

            assertThrows(
                    TimeoutException.class, () -> withTimeout(Duration.ofSeconds(10), () -> fetch("twin.test", 80)));
            var happy = ConnectOptions.DEFAULT.withHappyEyeballsDelay(ofMillis(250));
            assertEquals("second", fetch(InetSocketAddress.createUnresolved("twin.test", 80), happy));
            assertEquals(10_250, Virtual.millis());
        });
    }

    @Test
    void aUnixAddressNeedsNoFile(@TempDir Path directory) throws Exception {
        var address = UnixDomainSocketAddress.of(directory.resolve("socket"));
        Virtual.run(() -> {
            ClientHandler handler = (reader, writer) -> writer.write(bytes("unix"));
            Server server = Streams.startServer(handler, List.of(address), ServerOptions.DEFAULT);
            assertEquals("unix", fetch(address, ConnectOptions.DEFAULT));
            assertFalse(Files.exists(address.getPath()));
            assertThrows(
                    BindException.class, () -> Streams.startServer(handler, List.of(address), ServerOptions.DEFAULT));
            server.close();
            assertThrows(ConnectException.class, () -> fetch(address, ConnectOptions.DEFAULT));
        });
    }

    @Test
    void aClientComesFromItsLocalAddress() throws Exception {
        Virtual.run(() -> {
            Streams.startServer((reader, writer) -> writer.write(bytes("" + writer.remoteAddress())), "127.0.0.1", 80);
            var from = ConnectOptions.DEFAULT.withLocalAddress("127.0.0.9", 99);
            assertEquals("/127.0.0.9:99", fetch(InetSocketAddress.createUnresolved("127.0.0.1", 80), from));
        });
    }

    @Test
    void serversThatShareAPortShareItsClients() throws Exception {
        Virtual.run(() -> {
            var shared = ServerOptions.DEFAULT.withReusePort(true);
            for (String name : List.of("a", "b")) {
                Streams.startServer((reader, writer) -> writer.write(bytes(name)), "127.0.0.1", 80, shared);
            }
            assertNotEquals(fetch("127.0.0.1", 80), fetch("127.0.0.1", 80));
        });
    }

    @Test
    void theNetworkHoldsExactlyItsBufferSize() throws Exception {
        run(NetworkOptions.DEFAULT.withBufferSize(100), () -> {
            await(getRunningLoop().createServer(() -> new Recorder().paused(), "127.0.0.1", 80));
            StreamWriter writer = Streams.openConnection("127.0.0.1", 80).writer();
            writer.write(new byte[130]);
            sleep(Duration.ofHours(1));
            assertEquals(30, writer.transport().writeBufferSize());
            writer.transport().abort();
        });
    }

    @Test
    void aFileCanBeSent(@TempDir Path directory) throws Exception {
        byte[] content = pattern(300_000);
        try (FileChannel file = FileChannel.open(Files.write(directory.resolve("file"), content))) {
            Virtual.run(() -> {
                Streams.startServer(
                        (reader, writer) -> await(getRunningLoop().sendFile(writer.transport(), file)),
                        "127.0.0.1",
                        80);
                assertArrayEquals(
                        content,
                        Streams.openConnection("127.0.0.1", 80).reader().readAll());
            });
        }
    }

    @Test
    void aConnectedEndpointHearsAWildcardServerByAnyName() throws Exception {
        Virtual.run(() -> {
            DatagramStream server = Streams.openDatagram(DatagramOptions.local("0.0.0.0", 53));
            DatagramStream client = Streams.openDatagram(DatagramOptions.remote("names.test", 53));
            client.send(bytes("question"));
            server.send(bytes("answer"), server.receive().sender());
            assertEquals("answer", text(client.receive().data()));
        });
    }

    @Test
    void aBroadcastNeedsItsOptionAndReachesEveryone() throws Exception {
        Virtual.run(() -> {
            var shared = DatagramOptions.local("0.0.0.0", 9).withReusePort(true);
            DatagramStream plain = Streams.openDatagram(shared);
            DatagramStream allowed = Streams.openDatagram(shared.withBroadcast(true));
            var everyone =
                    await(getRunningLoop().getAddrInfo("255.255.255.255", 9)).get(0);
            assertThrows(SocketException.class, () -> plain.send(bytes("no"), everyone));
            allowed.send(bytes("all"), everyone);
            assertEquals("all", text(plain.receive().data()));
            assertEquals("all", text(allowed.receive().data()));
        });
    }

    @Test
    void aMulticastReachesOnlyMembers() throws Exception {
        NetworkInterface loopback = NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress());
        Virtual.run(() -> {
            var group = await(getRunningLoop().getAddrInfo("239.1.2.3", 9)).get(0);
            var shared = DatagramOptions.local("0.0.0.0", 9).withReusePort(true);
            DatagramStream member = Streams.openDatagram(shared.withMulticastGroup(group.getAddress(), loopback));
            DatagramStream other = Streams.openDatagram(shared);
            other.send(bytes("members"), group);
            assertEquals("members", text(member.receive().data()));
            assertThrows(TimeoutException.class, () -> withTimeout(ofMillis(1), other::receive));
        });
    }

    @Test
    void runUntilIdleWaitsForTrafficInTransit() throws Exception {
        try (VirtualLoop loop = new VirtualLoop(NetworkOptions.DEFAULT.withLatency(ofMillis(100)))) {
            Recorder accepted = new Recorder();
            Recorder client = new Recorder();
            loop.createServer(() -> accepted, "127.0.0.1", 80);
            loop.createConnection(() -> client.on("made", () -> client.write("hello")), "127.0.0.1", 80);
            loop.runUntilIdle();
            assertEquals("hello", accepted.text());
        }
    }
}
