package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.process.Pipes;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What was written before {@code System.exit} on a loop arrives, or the peer sees a cut and the log says why. */
final class ExitFlushTest {
    /** Its peer is on a host's loop of the same JVM, which runs on while that exits. */
    static final class WritesAndExits {
        public static void main(String[] arguments) throws Exception {
            List<String> how = List.of(arguments[1].split(" ", -1));
            int size = Integer.parseInt(arguments[2]);
            CompletableFuture<String> seen = new CompletableFuture<>();
            int port = Asyncio.runCoroutineThreadsafe(() -> listen(how, size, seen), host(IoBackend.NIO))
                    .get();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("[" + seen.join() + "]")));
            Action client = () -> {
                ConnectOptions options =
                        how.contains("tls") ? ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT) : ConnectOptions.DEFAULT;
                StreamPair peer = Streams.openConnection("127.0.0.1", port, options);
                peer.reader().readExactly(1);
                Action lastAct = () -> {
                    peer.writer().write(new byte[size]);
                    if (how.contains("close")) {
                        peer.writer().close();
                    }
                    System.exit(3);
                };
                if (how.contains("callback")) {
                    getRunningLoop().callSoon(lastAct);
                    Checks.hang();
                }
                lastAct.run();
            };
            IoBackend io = IoBackend.valueOf(arguments[0]);
            if (how.contains("host")) {
                Asyncio.runCoroutineThreadsafe(client, host(io)).get();
            } else {
                NettyLoop.create(io).runUntilComplete(client);
            }
        }

        private static NettyLoop host(IoBackend io) {
            var handlers = io == IoBackend.NIO ? NioIoHandler.newFactory() : IoUringIoHandler.newFactory();
            return NettyLoop.attach(new MultiThreadIoEventLoopGroup(1, handlers).next());
        }

        private static int listen(List<String> how, int size, CompletableFuture<String> seen) throws IOException {
            ClientHandler peer = (reader, writer) -> {
                writer.write(new byte[1]);
                try {
                    if (how.contains("deaf")) {
                        seen.complete("nothing");
                        Checks.hang();
                    }
                    seen.complete(
                            (how.contains("close") ? reader.readAll() : reader.readExactly(size)).length + " bytes");
                } catch (IOException cut) {
                    seen.complete(cut.toString());
                }
            };
            ServerOptions options =
                    how.contains("tls") ? ServerOptions.DEFAULT.withTls(TlsKit.SERVER) : ServerOptions.DEFAULT;
            return Streams.startServer(peer, "127.0.0.1", 0, options).port();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NIO, task, 6",
        "NIO, callback, 6",
        "NIO, tls close, 6",
        "NIO, host tls, 6",
        "NIO, host, 20000000",
        "EPOLL, close, 20000000",
        "IO_URING, task, 20000000",
        "IO_URING, host, 6"
    })
    void bytesWrittenBeforeTheExitArrive(IoBackend io, String how, String size) throws Exception {
        assumeTrue(io.isAvailable());
        try (ChildJvm child = ChildJvm.start(List.of(), WritesAndExits.class, io.name(), how, size)) {
            assertEquals(3, child.awaitExit(), child.output());
            assertContains(child.output(), "[" + size + " bytes]");
        }
    }

    @Test
    void aPeerThatTakesNothingDoesNotHoldTheExitAndTheLossIsReported() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), WritesAndExits.class, "NIO", "deaf", "20000000")) {
            assertEquals(3, child.awaitExit(), child.output());
            assertContains(child.output(), "unsent bytes", "System.exit");
        }
    }

    static final class RepliesAndExits {
        public static void main(String[] arguments) {
            ClientHandler handler = (reader, writer) -> {
                reader.readByte();
                writer.write(new byte[1_000_000]);
                writer.flush();
                sleep(ofMillis(1));
                System.exit(3);
            };
            Asyncio.runCoroutineThreadsafe(
                    () -> System.out.println("port "
                            + Streams.startServer(handler, "127.0.0.1", 0).port() + "."),
                    WritesAndExits.host(IoBackend.NIO));
        }
    }

    @Test
    void aHostsHandlerThatExitsDoesNotResetWhatTheKernelStillHas() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), RepliesAndExits.class)) {
            child.awaitOutput("port ");
            int port = Integer.parseInt(child.output().replaceAll("(?s).*port (\\d+)\\..*", "$1"));
            try (Socket client = new Socket("127.0.0.1", port)) {
                client.getOutputStream().write(0);
                assertEquals(1_000_000, client.getInputStream().readAllBytes().length);
            }
            assertEquals(3, child.awaitExit());
        }
    }

    static final class FloodsAndExits {
        public static void main(String[] arguments) throws Exception {
            Channel listener = new ServerBootstrap()
                    .group(new MultiThreadIoEventLoopGroup(1, IoUringIoHandler.newFactory()))
                    .channel(IoUringServerSocketChannel.class)
                    .childHandler(new StreamHandler((reader, writer) -> {
                        for (int i = 0; i < 8_000; i++) {
                            writer.writeLong(i);
                        }
                        System.exit(3);
                    }))
                    .childOption(ChannelOption.SO_SNDBUF, 4096)
                    .bind("127.0.0.1", 0)
                    .sync()
                    .channel();
            try (Socket deaf = new Socket()) {
                deaf.setReceiveBufferSize(4096);
                deaf.connect(listener.localAddress());
                Thread.currentThread().join();
            }
        }
    }

    @Test
    void aSocketThatAHostAcceptedInBlockingModeDoesNotHoldTheExit() throws Exception {
        assumeTrue(IoBackend.IO_URING.isAvailable());
        try (ChildJvm child = ChildJvm.start(List.of(), FloodsAndExits.class)) {
            assertEquals(3, child.awaitExit(), child.output());
            assertContains(child.output(), "unsent bytes", "System.exit");
        }
    }

    static final class PrintsAndExits {
        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                Pipes.standardOutput().write(("x".repeat(600_000) + "the end").getBytes(UTF_8));
                System.exit(3);
            });
        }
    }

    @Test
    void soDoBytesForAPipe() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), PrintsAndExits.class)) {
            assertEquals(3, child.awaitExit());
            assertTrue(child.output().contains("x".repeat(600_000) + "the end"));
        }
    }
}
