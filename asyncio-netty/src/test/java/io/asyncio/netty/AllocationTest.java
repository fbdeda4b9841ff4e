package io.asyncio.netty;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.asyncio.Action;
import io.asyncio.AsyncSequence;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.Transport;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.UserCode;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the hot paths to budgets of bytes, which unlike times do not depend on the machine's load. They are counted in a
 * JVM of their own, without the tests' leak detector and without escape analysis, so that they are the same every time.
 */
final class AllocationTest {
    private static final int OPERATIONS = 2000;
    private static final int MESSAGE = 1024;
    private static final int LARGE_MESSAGE = 30_000;
    private static final int CROWD = 500;
    private static final int PIPELINE = 32;

    private static final List<String> STEADY = List.of(
            "-XX:TieredStopAtLevel=1",
            "-Dio.netty.leakDetection.level=disabled",
            // While a task's loop is interpreted, the JDK may give it a new stack at every suspension.
            "-XX:Tier3BackEdgeThreshold=1000",
            // With a second carrier, the JDK's garbage depends on which of the two is faster.
            "-Djdk.virtualThreadScheduler.parallelism=1");

    @ParameterizedTest
    @CsvSource({
        "switch, 100",
        "spawn, 1000",
        "failure, 2700",
        "gatheredFailure, 4500",
        "ownFailure, 2500",
        "sharedFailure, 100",
        "refusedConnect, 15500",
        "fanIn, 1500",
        "completed, 8",
        "protocol, 1300",
        "buffered, 200",
        "stream, 1500",
        "readInto, 480",
        "readIntoLarge, 800",
        "crowd, 400",
        "largeCrowd, 800",
        "transfer, 220",
        "messages, 235"
    })
    void staysWithinItsBudget(String work, long budget) throws Exception {
        try (ChildJvm jvm = ChildJvm.start(STEADY, Counter.class, work)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
            long bytes = Long.parseLong(
                    jvm.output().lines().reduce((first, last) -> last).orElseThrow());
            assertTrue(bytes <= budget, "a " + work + " allocates " + bytes + " bytes, and its budget is " + budget);
        }
    }

    private static final class BufferedEcho implements BufferedProtocol {
        private final ByteBuffer buffer = ByteBuffer.allocateDirect(MESSAGE);
        private Transport transport;

        @Override
        public void connectionMade(Transport transport) {
            this.transport = transport;
        }

        @Override
        public ByteBuffer getBuffer(int sizeHint) {
            return buffer.clear();
        }

        @Override
        public void bufferUpdated(int count) {
            transport.write(buffer.flip());
        }
    }

    static final class Counter {
        private static final CompletableFuture<Integer> COMPLETED = CompletableFuture.completedFuture(1);
        private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        public static void main(String[] args) throws Exception {
            Asyncio.run(() -> System.out.println(
                    switch (args[0]) {
                        case "switch" -> bytesEach(() -> repeat(() -> sleep(Duration.ZERO)));
                        case "spawn" ->
                            bytesEach(() -> repeat(() -> createTask(() -> {}).join()));
                        case "failure" -> bytesEach(() -> repeat(() -> awaitFailure(Asyncio::createTask)));
                        case "gatheredFailure" -> bytesEach(() -> repeat(() -> awaitFailure(Asyncio::gather)));
                        case "ownFailure" -> bytesEach(() -> repeat(() -> awaitFailure(unused -> refused())));
                        case "sharedFailure" -> awaitsOfALargeFailure();
                        case "refusedConnect" -> refusedConnects();
                        case "fanIn" -> bytesEach(Counter::fanIn);
                        case "completed" -> bytesEach(() -> repeat(() -> Asyncio.await(COMPLETED)));
                        case "protocol" -> echoes(Echo::new);
                        case "buffered" -> echoes(BufferedEcho::new);
                        case "stream" -> echoesBy(Counter::read);
                        case "readInto" -> echoesBy(Counter::readInto);
                        case "readIntoLarge" -> echoes(streams(Counter::readInto), LARGE_MESSAGE);
                        case "crowd" -> echoesOfACrowd(CROWD, MESSAGE);
                        case "largeCrowd" -> echoesOfACrowdInOnePass();
                        case "messages" -> pipelinedMessages();
                        default -> echoesBy(StreamReader::transferTo);
                    }));
        }

        private static void awaitFailure(Function<Action, Future<?>> start) throws Exception {
            try {
                start.apply(UserCode::fail).await();
            } catch (IOException expected) {
                // Its trace is never asked for.
            }
        }

        private static Future<?> refused() {
            Future<?> reply = Asyncio.getRunningLoop().createFuture();
            reply.setException(new UserCode.RefusalException());
            return reply;
        }

        /** As a task scope's is, when many of its tasks have failed. */
        private static long awaitsOfALargeFailure() throws Exception {
            IOException failure = new IOException("the first");
            repeat(() -> failure.addSuppressed(new IOException("another")));
            Task<?> failed = createTask((Action) () -> {
                throw failure;
            });
            return bytesEach(() -> repeat(() -> awaitFailure(unused -> failed)));
        }

        private static long refusedConnects() throws Exception {
            try (SocketChannel deaf = SocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {
                int port = deaf.socket().getLocalPort();
                return bytesEach(() -> repeat(
                        () -> assertThrows(ConnectException.class, () -> Streams.openConnection("127.0.0.1", port))));
            }
        }

        private static void fanIn() throws Exception {
            AsyncSequence<Integer> merged = out -> Asyncio.withTaskGroup(group -> {
                for (int i = 0; i < CROWD; i++) {
                    group.createTask(() -> {
                        for (int item = 0; item < OPERATIONS / CROWD; item++) {
                            out.emit(item);
                        }
                    });
                }
            });
            merged.buffer(16).forEach(item -> sleep(Duration.ZERO));
        }

        private static void read(StreamReader reader, StreamWriter writer) throws IOException {
            for (byte[] data; (data = reader.read(MESSAGE)) != null; ) {
                writer.write(data);
                writer.drain();
            }
        }

        private static void readInto(StreamReader reader, StreamWriter writer) throws IOException {
            byte[] data = new byte[LARGE_MESSAGE];
            for (int count; (count = reader.read(data, 0, data.length)) > 0; ) {
                writer.write(data, 0, count);
                writer.drain();
            }
        }

        private static long echoesBy(ClientHandler handler) throws Exception {
            return echoes(streams(handler));
        }

        private static ProtocolFactory<Protocol> streams(ClientHandler handler) {
            return () -> new StreamReaderProtocol(new StreamReader(), handler);
        }

        /** By the live platform threads, which includes what virtual threads allocate on them. */
        private static long allocated() {
            return LongStream.of(THREADS.getThreadAllocatedBytes(THREADS.getAllThreadIds()))
                    .sum();
        }

        private static void repeat(Action operation) throws Exception {
            for (int i = 0; i < OPERATIONS; i++) {
                operation.run();
            }
        }

        /** The least of several rounds, since the first ones load classes. */
        private static long bytesEach(Action operations) throws Exception {
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 4; round++) {
                long before = allocated();
                operations.run();
                least = Math.min(least, (allocated() - before) / OPERATIONS);
            }
            return least;
        }

        private static long echoes(ProtocolFactory<Protocol> protocols) throws Exception {
            return echoes(protocols, MESSAGE);
        }

        /** The client's blocking socket and direct buffer allocate nothing. */
        private static long echoes(ProtocolFactory<Protocol> protocols, int size) throws Exception {
            Server server = Asyncio.getRunningLoop()
                    .createServer(protocols, "127.0.0.1", 0)
                    .await();
            ByteBuffer buffer = ByteBuffer.allocateDirect(size);
            try (SocketChannel client = SocketChannel.open(new InetSocketAddress("127.0.0.1", server.port()))) {
                return bytesEach(() -> Asyncio.toThread(() -> repeat(() -> {
                    client.write(buffer.clear());
                    readReply(client, buffer);
                })));
            }
        }

        /** Each request is answered by many short messages. */
        private static long pipelinedMessages() throws Exception {
            String reply = "x".repeat(MESSAGE / PIPELINE);
            MessageStream.Session<ByteBuf, String> session = stream -> {
                while (stream.receive() != null) {
                    for (int i = 0; i < PIPELINE; i++) {
                        stream.send(reply);
                    }
                }
            };
            return echoes(MessageStream.protocols(
                            session,
                            ByteBuf.class,
                            () -> List.of(new FixedLengthFrameDecoder(MESSAGE), new StringEncoder())))
                    / PIPELINE;
        }

        /** A loop that has connected to its own machine reads all the input of a poll before any task runs. */
        private static long echoesOfACrowdInOnePass() throws Exception {
            Server own = Streams.startServer(StreamReader::transferTo, "127.0.0.1", 0);
            Streams.openConnection("127.0.0.1", own.port()).close();
            return echoesOfACrowd(CROWD / 5, LARGE_MESSAGE);
        }

        /** The loop stands still while the clients write, so that one poll finds them all. */
        private static long echoesOfACrowd(int clients, int size) throws Exception {
            Server server = Streams.startServer(Counter::readInto, "127.0.0.1", 0);
            ByteBuffer buffer = ByteBuffer.allocateDirect(size);
            List<SocketChannel> crowd = new ArrayList<>();
            while (crowd.size() < clients) {
                crowd.add(
                        Asyncio.toThread(() -> SocketChannel.open(new InetSocketAddress("127.0.0.1", server.port()))));
            }
            return bytesEach(() -> {
                for (int wave = 0; wave < OPERATIONS / clients; wave++) {
                    for (SocketChannel client : crowd) {
                        client.write(buffer.clear());
                    }
                    Asyncio.toThread(() -> {
                        for (SocketChannel client : crowd) {
                            readReply(client, buffer);
                        }
                    });
                }
            });
        }

        private static void readReply(SocketChannel client, ByteBuffer buffer) throws IOException {
            for (buffer.clear(); buffer.hasRemaining(); ) {
                client.read(buffer);
            }
        }
    }
}
