package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Asyncio;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.MessageStream;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.NettyLoopGroup;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.netty.StreamHandler;
import io.asyncio.support.ChildJvm;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.io.File;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Apps that are put together otherwise than the tests are. Each needs Netty 4.2. */
@Tag("embedding")
final class PackagingTest {
    private static final String REQUIRED =
            "netty-(common|buffer|resolver|transport|transport-native-unix-common" + "|codec-base|handler)-\\d.*";

    private static String classPathOf(String fileNames) {
        assumeTrue(IoBackend.NIO.isAvailable(), "on Netty 4.2");
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry).getFileName().toString().matches(fileNames))
                .collect(joining(File.pathSeparator));
    }

    static final class Minimal {
        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                ChannelFuture bound = new ServerBootstrap()
                        .group(NettyLoop.running().netty())
                        .channel(NioServerSocketChannel.class)
                        .childHandler(new ProtocolHandler(new Echo()))
                        .bind("127.0.0.1", 0);
                await(bound);
                try (MessageStream<String, String> stream = MessageStream.connect(
                        "127.0.0.1",
                        ((InetSocketAddress) bound.channel().localAddress()).getPort(),
                        String.class,
                        new StringDecoder(UTF_8),
                        new StringEncoder(UTF_8))) {
                    stream.send("!");
                    System.out.println("echoed " + stream.receive());
                }
            });
            for (IoBackend io : List.of(IoBackend.EPOLL, IoBackend.IO_URING)) {
                try (NettyLoopGroup group = NettyLoopGroup.create(1, io)) {
                    System.out.println(io + " ran");
                } catch (UnsupportedOperationException refusal) {
                    System.out.println(refusal.getMessage());
                }
            }
        }
    }

    @Test
    void anAppWithOnlyTheRequiredJarsWorksAndIsToldWhatABackEndNeeds() throws Exception {
        String classPath = classPathOf("classes|test-classes|asyncio-.*|" + REQUIRED);
        assertFalse(classPath.contains("netty-transport-classes") || classPath.contains("haproxy"), classPath);
        try (ChildJvm app = ChildJvm.start(List.of("-cp", classPath), Minimal.class)) {
            assertEquals(0, app.awaitExit(), app.output());
            for (String expected : List.of(
                    "echoed !",
                    "Cannot run a loop on epoll: its classes are missing",
                    "io.netty:netty-transport-native-io_uring")) {
                assertTrue(app.output().contains(expected), app.output());
            }
        }
    }

    static final class OnEpoll {
        public static void main(String[] arguments) {
            int port = Host.start(IoBackend.EPOLL)
                    .serve(pipeline -> pipeline.addLast(new StreamHandler((reader, writer) -> {
                        reader.readAll();
                        Asyncio.sleep(Duration.ofMillis(50));
                        writer.write(new byte[16 << 20]);
                    })));
            System.out.println("port " + port + ".");
        }
    }

    private static ChildJvm withEpollAsAModule(String... flags) throws Exception {
        assumeTrue(IoBackend.EPOLL.isAvailable());
        List<String> all = new ArrayList<>(List.of(flags));
        all.add("--module-path=" + classPathOf(REQUIRED + "|netty-transport-classes-epoll.*"));
        all.add("--add-modules=ALL-MODULE-PATH");
        return ChildJvm.start(all, OnEpoll.class);
    }

    private static Peer connectTo(ChildJvm app) throws Exception {
        app.awaitOutput("port ");
        return Peer.connect(Integer.parseInt(app.output().replaceAll("(?s).*port (\\d+)\\..*", "$1")));
    }

    @Test
    void whereEpollCannotBeRepairedTheReplyStillArrives() throws Exception {
        try (ChildJvm app = withEpollAsAModule();
                Peer peer = connectTo(app)) {
            assertEquals(16 << 20, peer.halfClose().readAllBytes().length);
        }
    }

    @Test
    void whereEpollIsOpenedToUsTheReplyArrives() throws Exception {
        try (ChildJvm app = withEpollAsAModule(
                        "--add-opens=io.netty.transport.classes.epoll/io.netty.channel.epoll=ALL-UNNAMED");
                Peer peer = connectTo(app)) {
            assertEquals(16 << 20, peer.halfClose().readAllBytes().length);
        }
    }
}
