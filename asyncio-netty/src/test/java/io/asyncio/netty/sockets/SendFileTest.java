package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.onceStill;
import static io.asyncio.contract.Steps.pattern;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.contract.Recorder;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("W11")
final class SendFileTest {
    private static final byte[] CONTENT = pattern(3 << 20);

    enum Link {
        NIO,
        EPOLL,
        IO_URING,
        NIO_UNIX,
        EPOLL_UNIX,
        IO_URING_UNIX,
        NIO_TLS,
        VIRTUAL
    }

    @TempDir
    Path directory;

    private final Recorder sender = new Recorder();
    private final Recorder receiver = new Recorder();
    private FileChannel file;

    @BeforeEach
    void openFile() throws IOException {
        file = FileChannel.open(Files.write(directory.resolve("content"), CONTENT));
    }

    @AfterEach
    void theFileIsStillTheCallersToClose() throws IOException {
        assertTrue(file.isOpen());
        file.close();
    }

    private void over(Link link, Action test) throws Exception {
        Action main = () -> {
            boolean tls = link == Link.NIO_TLS;
            SocketAddress address = link.name().endsWith("UNIX")
                    ? UnixDomainSocketAddress.of(directory.resolve("s"))
                    : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            Server server = await(getRunningLoop()
                    .createServer(
                            () -> receiver,
                            List.of(address),
                            tls ? ServerOptions.DEFAULT.withTls(TlsKit.SERVER) : ServerOptions.DEFAULT));
            await(getRunningLoop()
                    .createConnection(
                            () -> sender,
                            server.addresses().get(0),
                            tls ? ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT) : ConnectOptions.DEFAULT));
            receiver.awaitEvent("made");
            test.run();
        };
        if (link == Link.VIRTUAL) {
            Virtual.run(main);
        } else {
            UnixSocketTest.run(IoBackend.valueOf(link.name().replaceFirst("_(UNIX|TLS)", "")), main);
        }
    }

    /** Begins to send to a receiver that does not read, and returns once that has got stuck part-way. */
    private Future<Long> stalled() {
        Channel channel = sender.transport.unwrap(Channel.class);
        if (channel != null) {
            channel.config().setOption(ChannelOption.SO_SNDBUF, 32_768);
        }
        receiver.transport.pauseReading();
        Future<Long> sending = getRunningLoop().sendFile(sender.transport, file);
        until(() -> sender.transport.writeBufferSize() > 0, sender);
        onceStill(sender.transport::writeBufferSize);
        assertFalse(sending.isDone());
        return sending;
    }

    @ParameterizedTest
    @EnumSource
    void aStretchGoesBetweenTheWritesAroundItAndMovesThePosition(Link link) throws Exception {
        over(link, () -> {
            sender.write("before");
            assertEquals(2_000_000, await(getRunningLoop().sendFile(sender.transport, file, 5, 2_000_000)));
            assertEquals(2_000_005, file.position());
            sender.write("after");
            sender.transport.close();
            assertNull(receiver.awaitLoss());
            ByteBuffer expected = ByteBuffer.allocate(2_000_011)
                    .put(bytes("before"))
                    .put(CONTENT, 5, 2_000_000)
                    .put(bytes("after"));
            assertArrayEquals(expected.array(), receiver.bytes());
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCountPastTheEndSendsWhatThereIs(Link link) throws Exception {
        over(link, () -> {
            EventLoop loop = getRunningLoop();
            assertEquals(0, await(loop.sendFile(sender.transport, file, 0, 0)));
            assertEquals(0, await(loop.sendFile(sender.transport, file, CONTENT.length + 1, 10)));
            assertEquals(3, await(loop.sendFile(sender.transport, file, CONTENT.length - 3, Long.MAX_VALUE)));
            assertThrows(IllegalArgumentException.class, () -> loop.sendFile(sender.transport, file, -1, 1));
            receiver.awaitSize(3);
            assertArrayEquals(Arrays.copyOfRange(CONTENT, CONTENT.length - 3, CONTENT.length), receiver.bytes());
        });
    }

    @ParameterizedTest
    @EnumSource
    void meanwhileReadingPausesAndWritesAreRefused(Link link) throws Exception {
        over(link, () -> {
            Future<Long> sending = stalled();
            assertTrue(assertThrows(IllegalStateException.class, () -> sender.write("x"))
                    .getMessage()
                    .contains("sendFile"));
            assertThrows(IllegalStateException.class, () -> getRunningLoop().sendFile(sender.transport, file));
            receiver.write("waiting");
            settle();
            assertFalse(sender.transport.isReading());
            assertEquals("", sender.text());

            receiver.transport.resumeReading();
            assertEquals(CONTENT.length, await(sending));
            sender.awaitText("waiting");
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCloseMeanwhileWaitsForTheWholeFile(Link link) throws Exception {
        over(link, () -> {
            Future<Long> sending = stalled();
            sender.transport.close();
            receiver.transport.resumeReading();
            assertEquals(CONTENT.length, await(sending));
            assertNull(sender.awaitLoss());
            assertNull(receiver.awaitLoss());
            assertArrayEquals(CONTENT, receiver.bytes());
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "IO_URING", "NIO_TLS", "VIRTUAL"})
    void aCancellationPartWayIsAnErrorToThePeer(Link link) throws Exception {
        over(link, () -> {
            stalled().cancel();
            assertTrue(sender.awaitLoss().getMessage().contains("cancelled"));
            receiver.transport.resumeReading();
            assertInstanceOf(IOException.class, receiver.awaitLoss());
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "IO_URING", "NIO_TLS"})
    void aFileThatShrinksPartWayFailsItAndIsAnErrorToThePeer(Link link) throws Exception {
        over(link, () -> {
            Future<Long> sending = stalled();
            Files.write(directory.resolve("content"), new byte[0]);
            receiver.transport.resumeReading();
            IOException failure = assertThrows(IOException.class, sending::await);
            assertTrue(failure.getMessage().contains("has shrunk"), failure::toString);
            assertInstanceOf(IOException.class, receiver.awaitLoss());
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "IO_URING", "NIO_TLS"})
    void aFileThatIsClosedPartWayFailsItAndIsAnErrorToThePeer(Link link) throws Exception {
        over(link, () -> {
            Future<Long> sending = stalled();
            file.close();
            receiver.transport.resumeReading();
            IOException failure = assertThrows(IOException.class, sending::await);
            assertTrue(failure.getMessage().contains("Cannot read the file"), failure::toString);
            assertInstanceOf(IOException.class, receiver.awaitLoss());
        });
        openFile();
    }

    @ParameterizedTest
    @EnumSource
    void aPeerThatLeavesFailsIt(Link link) throws Exception {
        over(link, () -> {
            Future<Long> sending = stalled();
            receiver.transport.abort();
            assertSame(assertThrows(IOException.class, sending::await), sender.awaitLoss());
            assertThrows(SocketException.class, () -> await(getRunningLoop().sendFile(sender.transport, file)));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "NIO_TLS"})
    void whenNothingHasGoneACancellationOrABadFileLeavesTheConnectionUsable(Link link) throws Exception {
        over(link, () -> {
            getRunningLoop().sendFile(sender.transport, file).cancel();
            settle();
            try (FileChannel writeOnly = FileChannel.open(directory.resolve("content"), StandardOpenOption.WRITE)) {
                var failure = assertThrows(
                        IOException.class, () -> await(getRunningLoop().sendFile(sender.transport, writeOnly)));
                assertTrue(failure.getMessage().contains("Cannot read the file"), failure.getMessage());
            }
            sender.write("usable");
            receiver.awaitText("usable");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NIO", "EPOLL", "NIO_UNIX", "EPOLL_UNIX"})
    void aPlainSocketGetsTheFileWithNoCopy(Link link) throws Exception {
        over(link, () -> {
            List<Boolean> regions = new ArrayList<>();
            NettyLoop.onLoop(() -> sender.transport
                    .unwrap(Channel.class)
                    .pipeline()
                    .addFirst(new ChannelOutboundHandlerAdapter() {
                        @Override
                        public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
                            regions.add(message instanceof FileRegion);
                            ctx.write(message, promise);
                        }
                    }));
            await(getRunningLoop().sendFile(sender.transport, file));
            assertEquals(Set.of(true), Set.copyOf(regions));
        });
    }

    @Test
    void aFileInAZipIsCopied() throws Exception {
        try (FileSystem zip = FileSystems.newFileSystem(directory.resolve("a.zip"), Map.of("create", true));
                FileChannel entry = FileChannel.open(Files.writeString(zip.getPath("entry"), "zipped"))) {
            over(Link.EPOLL, () -> {
                assertEquals(6, await(getRunningLoop().sendFile(sender.transport, entry)));
                receiver.awaitText("zipped");
            });
        }
    }

    @Test
    void aWriterSendsItAndCanThenHalfClose() throws Exception {
        UnixSocketTest.run(IoBackend.NIO, () -> {
            Server server = Streams.startServer((reader, writer) -> writer.write(reader.readAll()), "127.0.0.1", 0);
            try (StreamPair peer = Streams.openConnection("127.0.0.1", server.port())) {
                assertEquals(CONTENT.length, peer.writer().sendFile(file));
                peer.writer().writeEof();
                assertArrayEquals(CONTENT, peer.reader().readAll());
                assertThrows(IllegalStateException.class, () -> peer.writer().sendFile(file));
            }
        });
    }

    @Test
    void aFileLargerThanTheHeapIsNotCountedAgainstTheOutputBudget() throws Exception {
        Path large = directory.resolve("large");
        try (RandomAccessFile sparse = new RandomAccessFile(large.toFile(), "rw")) {
            sparse.setLength(64 << 20);
        }
        try (ChildJvm child = ChildJvm.start(
                List.of("-Xmx32m", "-Dio.asyncio.outputBudget=1000"), Download.class, large.toString())) {
            assertEquals(0, child.awaitExit(), child.output());
            assertTrue(child.output().contains("received " + (64 << 20)), child.output());
        }
    }

    /** Serves the file that it is given to itself. */
    static final class Download {
        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                Server server = Streams.startServer(
                        (reader, writer) -> {
                            try (FileChannel file = FileChannel.open(Path.of(arguments[0]))) {
                                writer.sendFile(file);
                            }
                        },
                        "127.0.0.1",
                        0);
                // Not a stream of ours, whose unread input would count.
                try (Socket client = new Socket("127.0.0.1", server.port())) {
                    sleep(Duration.ofMillis(100));
                    long total = toThread(() -> client.getInputStream().transferTo(OutputStream.nullOutputStream()));
                    System.out.println("received " + total);
                }
            });
        }
    }
}
