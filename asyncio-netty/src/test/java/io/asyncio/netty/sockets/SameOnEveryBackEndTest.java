package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.contract.Steps;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.SocketException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What once depended on the back end, the locale or the machine's IPv6. */
final class SameOnEveryBackEndTest {
    private static void run(IoBackend backend, Action main) throws Exception {
        assumeTrue(backend.isAvailable());
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(main);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("S1")
    void theIpv4WildcardTakesNoIpv6Client(IoBackend backend) throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null);
        run(backend, () -> {
            Server server = Streams.startServer((reader, writer) -> writer.write(new byte[1]), "0.0.0.0", 0);
            assertEquals(List.of(new InetSocketAddress("0.0.0.0", server.port())), server.addresses());
            assertThrows(ConnectException.class, () -> Streams.openConnection("::1", server.port()));
            try (StreamPair peer = Streams.openConnection("127.0.0.1", server.port())) {
                assertEquals(1, peer.reader().readAll().length);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aDatagramForIpv6FromAnIpv4EndpointIsAnErrorOfThatSend(IoBackend backend) throws Exception {
        run(backend, () -> {
            Future<IOException> error = getRunningLoop().createFuture();
            DatagramProtocol protocol = new DatagramProtocol() {
                @Override
                public void errorReceived(IOException received) {
                    error.setResult(received);
                }
            };
            var endpoint = await(
                    getRunningLoop().createDatagramEndpoint(() -> protocol, DatagramOptions.local("127.0.0.1", 0)));
            endpoint.transport().sendTo(new byte[30_000], new InetSocketAddress("::1", 9));
            String message =
                    assertInstanceOf(SocketException.class, await(error)).getMessage();
            assertTrue(message.contains("from an IPv4 endpoint"), message);
            assertFalse(endpoint.transport().isClosing());
            endpoint.transport().close();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aResetThatComesTogetherWithDataIsNoticed(IoBackend backend) throws Exception {
        run(backend, () -> {
            for (int earlierMessages : List.of(0, 1, 3)) {
                Recorder near = new Recorder();
                Server server = await(getRunningLoop().createServer(() -> near, "127.0.0.1", 0));
                try (Socket far = new Socket("127.0.0.1", server.port())) {
                    far.setTcpNoDelay(true);
                    far.setSoLinger(true, 0);
                    near.awaitEvent("made");
                    for (int sent = 1; sent <= earlierMessages; sent++) {
                        far.getOutputStream().write(1);
                        near.awaitSize(sent);
                    }
                    // The loop stands still from here to the reset.
                    far.getOutputStream().write(1);
                }
                assertInstanceOf(IOException.class, near.awaitLoss());
                assertEquals(earlierMessages + 1, near.size());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aReplyToAPeerThatHasClosedNeverEndsCleanly(IoBackend backend) throws Exception {
        run(backend, () -> {
            Recorder near = new Recorder().stayingOpen();
            Server server = await(getRunningLoop().createServer(() -> near, "127.0.0.1", 0));
            new Socket("127.0.0.1", server.port()).close();
            near.awaitEvent("eof");
            near.write("this draws a reset");
            Steps.settle();
            near.write("and this finds it, at the latest");
            assertInstanceOf(SocketException.class, near.awaitLoss());
        });
    }

    @ParameterizedTest
    @EnumSource
    void anUploadThatArrivedWholeOutlivesTheResetThatAReplyDraws(IoBackend backend) throws Exception {
        run(backend, () -> {
            Recorder near = new Recorder().paused();
            Server server = await(getRunningLoop().createServer(() -> near, "127.0.0.1", 0));
            try (Socket far = new Socket("127.0.0.1", server.port())) {
                far.getOutputStream().write(new byte[1000]);
            }
            near.awaitEvent("made");
            Steps.settle();
            near.write("this draws a reset");
            // Longer than input is kept after a failed send.
            sleep(Duration.ofMillis(1200));
            near.transport.resumeReading();
            near.awaitLoss();
            assertEquals(1000, near.size());
            assertTrue(near.has("eof"), near.toString());
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag("W11")
    void aFileReachesAPeerThatAnswersAsItReads(IoBackend backend, @TempDir Path directory) throws Exception {
        int size = 48 << 20;
        Path path = directory.resolve("large");
        try (RandomAccessFile sparse = new RandomAccessFile(path.toFile(), "rw")) {
            sparse.setLength(size);
        }
        run(backend, () -> {
            ClientHandler echo = (reader, writer) -> {
                for (byte[] data; (data = reader.read(1 << 16)) != null; writer.drain()) {
                    writer.write(data);
                }
            };
            int port = Streams.startServer(echo, "127.0.0.1", 0).port();
            try (FileChannel file = FileChannel.open(path);
                    StreamPair peer = Streams.openConnection("127.0.0.1", port)) {
                Task<byte[]> answers = createTask(() -> peer.reader().readExactly(size));
                assertEquals(size, peer.writer().sendFile(file));
                answers.await();

                Recorder protocol = new Recorder();
                await(getRunningLoop().createConnection(() -> protocol, "127.0.0.1", port));
                assertEquals(size, await(getRunningLoop().sendFile(protocol.transport, file)));
                assertEquals(0, protocol.size());
                protocol.awaitSize(size);
            }
        });
    }

    static final class WithoutIpv6 {
        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                for (String absent : List.of("::1", "::")) {
                    var both = List.of(
                            InetSocketAddress.createUnresolved("127.0.0.1", 0),
                            InetSocketAddress.createUnresolved(absent, 0));
                    Server server = Streams.startServer((reader, writer) -> {}, both, ServerOptions.DEFAULT);
                    assertEquals(List.of(new InetSocketAddress("127.0.0.1", server.port())), server.addresses());
                }
            });
        }
    }

    @Test
    @Tag("S1")
    void withoutIpv6AServerListensOnItsOtherAddresses() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Djava.net.preferIPv4Stack=true"), WithoutIpv6.class)) {
            assertEquals(0, child.awaitExit(), child.output());
        }
    }
}
