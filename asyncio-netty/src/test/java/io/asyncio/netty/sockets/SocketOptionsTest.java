package io.asyncio.netty.sockets;

import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.POSIX;
import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class SocketOptionsTest {
    private static final ClientHandler GREETER = (reader, writer) -> writer.write("hello\n");

    private static void run(IoBackend io, Action main) throws Exception {
        assumeTrue(io.isAvailable());
        try (Runner runner = new Runner(() -> NettyLoop.create(io))) {
            runner.run(main);
        }
    }

    private static <T> T optionOf(StreamWriter writer, ChannelOption<T> option) {
        return writer.transport().unwrap(Channel.class).config().getOption(option);
    }

    @ParameterizedTest
    @EnumSource
    @Needs(POSIX)
    void optionsReachBothEndsOfAConnection(IoBackend io) throws Exception {
        run(io, () -> {
            ClientHandler telling =
                    (reader, writer) -> writer.write(optionOf(writer, ChannelOption.TCP_NODELAY) + "\n");
            ServerOptions serving = ServerOptions.DEFAULT
                    .withOption(TCP_NODELAY, false)
                    .withOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 7);
            ConnectOptions connecting = ConnectOptions.DEFAULT.withOption(SO_SNDBUF, 8192);
            try (Server server = Streams.startServer(telling, "127.0.0.1", 0, serving);
                    StreamPair peer = Streams.openConnection("127.0.0.1", server.port(), connecting)) {
                // Linux doubles it, and only the JDK hides that.
                assertTrue(Set.of(8192, 16384).contains(optionOf(peer.writer(), ChannelOption.SO_SNDBUF)));
                assertEquals("false", peer.reader().readUtf8Line());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void anOptionThatCannotApplyFailsTheOpeningAndIsNamed(IoBackend io) throws Exception {
        run(io, () -> {
            for (Action opening : List.<Action>of(
                    () -> Streams.startServer(
                                    GREETER, "127.0.0.1", 0, ServerOptions.DEFAULT.withOption(IP_MULTICAST_TTL, 2))
                            .close(),
                    () -> Streams.openDatagram(
                                    DatagramOptions.local("127.0.0.1", 0).withOption(TCP_NODELAY, true))
                            .close())) {
                String message = assertThrows(IOException.class, opening::run).getMessage();
                assertTrue(message.matches(".*(IP_MULTICAST_TTL|TCP_NODELAY) cannot apply.*"), message);
            }
            assertThrows(IllegalArgumentException.class, () -> ConnectOptions.DEFAULT.withOption(SO_LINGER, 5));
        });
    }

    @ParameterizedTest
    @EnumSource
    @Needs(LINUX)
    void anAddressThatDoesNotAnswerInTimeIsGivenUp(IoBackend io) throws Exception {
        // Once its backlog is full, Linux drops further attempts without a word.
        try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                Socket first = new Socket("127.0.0.1", deaf.getLocalPort());
                Socket second = new Socket("127.0.0.1", deaf.getLocalPort())) {
            run(io, () -> {
                ConnectOptions options = ConnectOptions.DEFAULT.withConnectTimeout(Duration.ofMillis(50));
                String message = assertThrows(
                                ConnectException.class,
                                () -> Streams.openConnection("127.0.0.1", deaf.getLocalPort(), options))
                        .getMessage();
                assertTrue(message.contains("connectTimeout"), message);
            });
        }
    }

    @Test
    void aServerTakesOverABoundChannel(@TempDir Path directory) throws Exception {
        for (ServerSocketChannel bound : List.of(
                ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0)),
                ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                        .bind(UnixDomainSocketAddress.of(directory.resolve("s"))))) {
            run(IoBackend.NIO, () -> {
                try (Server server = Streams.startServer(GREETER, bound, ServerOptions.DEFAULT);
                        StreamPair peer =
                                Streams.openConnection(server.addresses().get(0), ConnectOptions.DEFAULT)) {
                    assertEquals("hello", peer.reader().readUtf8Line());
                }
                assertFalse(bound.isOpen());
            });
        }
    }

    @Test
    void aHostNameOutsideAsciiIsLookedUpInItsAsciiForm() throws Exception {
        run(IoBackend.NIO, () -> {
            try (Server server = Streams.startServer(GREETER, "127.0.0.1", 0);
                    StreamPair peer = Streams.openConnection("bücher.test", server.port())) {
                assertEquals("hello", peer.reader().readUtf8Line());
            }
        });
    }
}
