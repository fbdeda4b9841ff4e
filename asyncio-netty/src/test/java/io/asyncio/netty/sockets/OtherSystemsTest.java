package io.asyncio.netty.sockets;

import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.OnAnyLoop.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Asyncio;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.support.OtherSystem;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sockets on a pretended macOS or Windows. */
@Needs(LINUX)
final class OtherSystemsTest {
    @TempDir
    Path directory;

    private ChildJvm start(Class<?> main) throws IOException {
        return ChildJvm.start(List.of(), main, directory.resolve("s").toString());
    }

    private void assertSucceeds(Class<?> main) throws Exception {
        try (ChildJvm jvm = start(main)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
        }
    }

    private static Server serve(Path path) throws IOException {
        return Streams.startUnixServer((reader, writer) -> writer.write("here"), path);
    }

    static final class Serves {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.MAC.pretend();
            Asyncio.run(() -> {
                Server server = serve(Path.of(arguments[0]));
                System.out.println("serving");
                server.serveForever();
            });
        }
    }

    static final class IsRefused {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.MAC.pretend();
            Path path = Path.of(arguments[0]);
            Asyncio.run(() -> {
                assertFails(BindException.class, "delete the file", () -> serve(path));
                assertFails(BindException.class, "102 bytes", () -> serve(Path.of("x".repeat(103))));
            });
            assertTrue(Files.exists(path));
        }
    }

    static final class TakesOver {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.MAC.pretend();
            Path path = Path.of(arguments[0]);
            Asyncio.run(() -> {
                try (Server server = serve(path);
                        StreamPair peer = Streams.openUnixConnection(path)) {
                    assertEquals("here", text(peer.reader().readAll()));
                }
            });
        }
    }

    @Test
    @Tag("S14")
    void aServersFileIsReplacedOnlyOnceItsProcessHasGoneAndThenNothingStays() throws Exception {
        try (ChildJvm first = start(Serves.class)) {
            first.awaitOutput("serving");
            assertSucceeds(IsRefused.class);
        }
        assertSucceeds(TakesOver.class);
        assertEquals(List.of(), List.of(directory.toFile().list()));
    }

    @Test
    @Tag("S14")
    void aLiveSocketThatRefusesKeepsItsFileThoughAnEarlierOwnerHasGone() throws Exception {
        try (ChildJvm earlier = start(Serves.class)) {
            earlier.awaitOutput("serving");
        }
        Files.delete(directory.resolve("s"));
        // Bound but not listening, it answers a connect as a server with a full backlog does on macOS.
        try (SocketChannel busy = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            busy.bind(UnixDomainSocketAddress.of(directory.resolve("s")));
            assertSucceeds(IsRefused.class);
        }
    }

    /** Epoll stands in for kqueue: they send with the same native code. */
    static final class SendsWhileConnected {
        public static void main(String[] arguments) throws Exception {
            OtherSystem.MAC.pretend();
            List<Boolean> addressed = new ArrayList<>();
            var watcher = new ChannelOutboundHandlerAdapter() {
                @Override
                public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
                    addressed.add(message instanceof DatagramPacket);
                    ctx.write(message, promise);
                }
            };
            UnixSocketTest.run(IoBackend.EPOLL, () -> {
                try (DatagramStream server = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
                        DatagramStream client = Streams.openDatagram(DatagramOptions.remote(
                                "127.0.0.1", server.localAddress().getPort()))) {
                    NettyLoop.onLoop(() ->
                            client.transport().unwrap(Channel.class).pipeline().addFirst(watcher));
                    for (String text : List.of("", "full")) {
                        client.send(bytes(text));
                        assertEquals(text, text(server.receive().data()));
                    }
                }
            });
            assertEquals(List.of(false, false), addressed);
        }
    }

    @Test
    @Tag("D1")
    void aConnectedNativeSocketSendsWithoutNamingItsPeer() throws Exception {
        assumeTrue(IoBackend.EPOLL.isAvailable());
        assertSucceeds(SendsWhileConnected.class);
    }

    @Test
    @Tag("D1")
    void anEmptyDatagramThatCannotBeSentIsAnErrorWithTheWayRoundIt() throws Exception {
        // A socket that shares only its port keeps others from the address, as every socket does on Windows.
        try (DatagramChannel other = DatagramChannel.open(StandardProtocolFamily.INET)) {
            other.setOption(StandardSocketOptions.SO_REUSEPORT, true).bind(new InetSocketAddress("127.0.0.1", 0));
            int port = other.socket().getLocalPort();
            DatagramOptions options = DatagramOptions.local("127.0.0.1", port)
                    .withRemote("127.0.0.1", port)
                    .withReusePort(true);
            Asyncio.run(() -> {
                try (DatagramStream client = Streams.openDatagram(options)) {
                    assertFails(IOException.class, "open it with DatagramOptions.local", () -> {
                        client.send(new byte[0]);
                        client.receive();
                    });
                }
            });
        }
    }
}
