package io.asyncio.netty.sockets;

import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.netty.sockets.UnixSocketTest.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every sender is bound to the loopback interface, so nothing leaves the machine. */
final class SocketOptionsTest {
    private static final String LOOPBACK = "127.0.0.1";

    private static ClientHandler saying(String word) {
        return (reader, writer) -> writer.write(bytes(word));
    }

    private static boolean keepsAlive(StreamWriter writer) {
        return writer.transport().unwrap(Channel.class).config().getOption(ChannelOption.SO_KEEPALIVE);
    }

    @ParameterizedTest
    @EnumSource
    void keepAliveIsOffUnlessThatSideAsksForIt(IoBackend backend) throws Exception {
        ClientHandler tells = (reader, writer) -> writer.write(bytes("" + keepsAlive(writer)));
        run(backend, () -> {
            int usual = Streams.startServer(tells, LOOPBACK, 0).port();
            try (StreamPair peer =
                    Streams.openConnection(LOOPBACK, usual, ConnectOptions.DEFAULT.withKeepAlive(true))) {
                assertEquals(
                        "true false",
                        keepsAlive(peer.writer()) + " " + text(peer.reader().readAll()));
            }
            Server asking = Streams.startServer(tells, LOOPBACK, 0, ServerOptions.DEFAULT.withKeepAlive(true));
            try (StreamPair peer = Streams.openConnection(LOOPBACK, asking.port())) {
                assertEquals(
                        "false true",
                        keepsAlive(peer.writer()) + " " + text(peer.reader().readAll()));
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Only Linux spreads the clients")
    void serversThatAllReuseAPortShareItsClients(IoBackend backend) throws Exception {
        ServerOptions shared = ServerOptions.DEFAULT.withReusePort(true);
        run(backend, () -> {
            int port = Streams.startServer(saying("one"), LOOPBACK, 0, shared).port();
            Streams.startServer(saying("two"), LOOPBACK, port, shared);
            assertThrows(BindException.class, () -> Streams.startServer(saying("three"), LOOPBACK, port));
            Set<String> heard = new HashSet<>();
            for (int clients = 0; clients < 64 && heard.size() < 2; clients++) {
                try (StreamPair peer = Streams.openConnection(LOOPBACK, port)) {
                    heard.add(text(peer.reader().readAll()));
                }
            }
            assertEquals(Set.of("one", "two"), heard);
        });
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Only Linux has a broadcast address on loopback")
    void aBroadcastIsRefusedWithoutItsOption(IoBackend backend) throws Exception {
        DatagramOptions local = DatagramOptions.local(LOOPBACK, 0);
        run(backend, () -> {
            try (DatagramStream allowed = Streams.openDatagram(local.withBroadcast(true));
                    DatagramStream usual = Streams.openDatagram(local)) {
                var everyone = new InetSocketAddress(
                        "127.255.255.255", allowed.localAddress().getPort());
                allowed.send(bytes("to all"), everyone);
                settle();
                usual.send(bytes("no error came first"), allowed.localAddress());
                assertEquals("no error came first", text(allowed.receive().data()));
                IOException refusal = assertThrows(IOException.class, () -> {
                    usual.send(bytes("to all"), everyone);
                    // On io_uring the refusal comes later.
                    usual.receive();
                });
                assertTrue(refusal.getMessage().contains("denied"), refusal::toString);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Not every system binds to a group's address")
    void aMulticastReachesEveryMember(IoBackend backend) throws Exception {
        String address = "239.255.77.1";
        InetAddress group = InetAddress.getByName(address);
        NetworkInterface loopback = NetworkInterface.getByInetAddress(InetAddress.getByName(LOOPBACK));
        run(backend, () -> {
            try (DatagramStream sender =
                    Streams.openDatagram(DatagramOptions.local(LOOPBACK, 0).withMulticastGroup(group, loopback))) {
                int port = sender.localAddress().getPort();
                var member =
                        DatagramOptions.local(address, port).withReusePort(true).withMulticastGroup(group, loopback);
                List<DatagramStream> members = List.of(Streams.openDatagram(member), Streams.openDatagram(member));
                sender.send(bytes("to the group"), new InetSocketAddress(group, port));
                for (DatagramStream each : members) {
                    assertEquals("to the group", text(each.receive().data()));
                }
            }
        });
    }
}
