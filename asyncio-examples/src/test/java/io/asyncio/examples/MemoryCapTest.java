package io.asyncio.examples;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.examples.manual.Echo;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Each limit is met by a server with little memory, which refuses clearly and lives on. */
final class MemoryCapTest {
    private static final long MOST_PER_CLIENT = 400L << 20;

    /** The servers under test. */
    static final class Subject {
        public static void main(String[] args) throws Exception {
            ServerOptions defaults = ServerOptions.DEFAULT;
            Asyncio.run(() -> {
                Server server = switch (args[0]) {
                    case "impatient" ->
                        await(getRunningLoop()
                                .createServer(
                                        Echo::new, "127.0.0.1", 0, defaults.withStallTimeout(Duration.ofSeconds(2))));
                    case "capped" ->
                        await(getRunningLoop().createServer(Echo::new, "127.0.0.1", 0, defaults.withMaxConnections(2)));
                    default -> Streams.startServer(handler(args[0]), "127.0.0.1", 0);
                };
                System.out.println("Serving on 127.0.0.1:" + server.port());
                server.serveForever();
            });
        }

        private static ClientHandler handler(String name) {
            return switch (name) {
                case "readAll" -> (reader, writer) -> reader.readAll();
                case "readLine" -> (reader, writer) -> reader.readLine();
                case "readExactly" -> (reader, writer) -> reader.readExactly(Integer.MAX_VALUE);
                case "frames" ->
                    (reader, writer) -> {
                        while (reader.readFrame(4, 1 << 20) != null) {
                            writer.writeByte(1);
                        }
                    };
                case "neverDrains" ->
                    (reader, writer) -> {
                        for (int mebibytes = 0; mebibytes < 1000 && !writer.isClosing(); mebibytes++) {
                            writer.write(new byte[1 << 20]);
                        }
                    };
                default -> throw new IllegalArgumentException(name);
            };
        }
    }

    private static Serving serve(String heap, String subject) throws IOException {
        return Serving.start(List.of(heap), Subject.class, subject);
    }

    @Test
    void theTextbookEchoSurvivesFiftyClientsThatNeverRead() throws Exception {
        try (Serving server = Serving.start(List.of("-Xmx256m"), Echo.class);
                Flood flood = new Flood(server.port(), 50)) {
            assertEquals(0, flood.cutOff, "back-pressure is enough for so few");
            assertEchoes(server);
            assertNoMemoryError(server);
        }
    }

    @Test
    void pastTwiceTheBudgetTheWorstBacklogsAreAborted() throws Exception {
        try (Serving server = Serving.start(List.of("-Xmx64m", "-Dio.asyncio.outputBudget=1000000"), Echo.class);
                Flood flood = new Flood(server.port(), 60)) {
            assertTrue(flood.cutOff > 0);
            server.jvm().awaitOutput("-Dio.asyncio.outputBudget");
            assertEchoes(server);
            assertNoMemoryError(server);
        }
    }

    @Test
    void uploadsThatTogetherPassTheHardLimitWaitAndNoneIsReset() throws Exception {
        byte[] frame = ByteBuffer.allocate(1_000_004).putInt(1_000_000).array();
        int clients = 200;
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try (Serving server = serve("-Xmx256m", "frames")) {
            Callable<Integer> upload = () -> {
                try (Socket client = new Socket("127.0.0.1", server.port())) {
                    client.setSoTimeout(30_000);
                    int answers = 0;
                    for (int i = 0; i < 10; i++) {
                        client.getOutputStream().write(frame);
                        answers += client.getInputStream().read();
                    }
                    return answers;
                }
            };
            for (Future<Integer> answers : threads.invokeAll(Collections.nCopies(clients, upload))) {
                assertEquals(10, answers.get());
            }
            assertNoMemoryError(server);
        } finally {
            threads.shutdown();
            assertTrue(threads.awaitTermination(30, TimeUnit.SECONDS));
        }
    }

    @Test
    void aClientThatTheBudgetPausedIsAbortedWhenItTakesNothing() throws Exception {
        try (Serving server = serve("-Xmx64m", "impatient");
                Flood flood = new Flood(server.port(), 1)) {
            server.jvm().awaitOutput("stallTimeout");
            assertEchoes(server);
            assertNoMemoryError(server);
        }
    }

    @Test
    void aWriterThatNeverDrainsLosesItsConnectionAndNotTheHeap() throws Exception {
        try (Serving server = serve("-Xmx64m", "neverDrains");
                Socket client = new Socket("127.0.0.1", server.port())) {
            server.jvm().awaitOutput("Wait for drain");
            assertThrows(SocketException.class, () -> client.getInputStream().readAllBytes(), "no clean end");
            assertNoMemoryError(server);
        }
    }

    @Test
    void readAllRefusesMoreThan64MiB() throws Exception {
        try (Serving server = serve("-Xmx256m", "readAll");
                Flood flood = new Flood(server.port(), 1)) {
            server.jvm().awaitOutput("longer than the 67108864 bytes that readAll takes");
            assertNoMemoryError(server);
        }
    }

    @Test
    void readLineRefusesAnEndlessLine() throws Exception {
        try (Serving server = serve("-Xmx32m", "readLine");
                Flood flood = new Flood(server.port(), 1)) {
            server.jvm().awaitOutput("longer than the limit of 65536 bytes");
            assertNoMemoryError(server);
        }
    }

    @Test
    void readExactlyTakesMemoryOnlyAsBytesArrive() throws Exception {
        try (Serving server = serve("-Xmx32m", "readExactly")) {
            try (Socket client = new Socket("127.0.0.1", server.port())) {
                client.getOutputStream().write(new byte[1000]);
            }
            server.jvm().awaitOutput("ended after 1000 of 2147483647 bytes");
            assertNoMemoryError(server);
        }
    }

    @Test
    void aClientBeyondTheCapIsResetAndTheLogNamesTheOption() throws Exception {
        try (Serving server = serve("-Xmx32m", "capped");
                Socket first = new Socket("127.0.0.1", server.port());
                Socket second = new Socket("127.0.0.1", server.port())) {
            assertThrows(SocketException.class, () -> assertEchoes(server));
            server.jvm().awaitOutput("maxConnections");
            assertEchoes(first);
            assertEchoes(second);
        }
    }

    private static void assertEchoes(Serving server) throws IOException {
        try (Socket client = new Socket("127.0.0.1", server.port())) {
            assertEchoes(client);
        }
    }

    private static void assertEchoes(Socket client) throws IOException {
        byte[] message = "still there?".getBytes(UTF_8);
        client.setSoTimeout(30_000);
        client.getOutputStream().write(message);
        assertArrayEquals(message, client.getInputStream().readNBytes(message.length));
    }

    private static void assertNoMemoryError(Serving server) throws IOException {
        assertTrue(server.jvm().process().isAlive(), server.jvm().output());
        assertFalse(server.jvm().output().contains("OutOf"), server.jvm().output());
    }

    /** Clients that write and never read, until none of them has been able to write for a second and a half. */
    private static final class Flood implements AutoCloseable {
        private final Selector selector = Selector.open();
        int cutOff;

        Flood(int port, int clients) throws IOException {
            for (int i = 0; i < clients; i++) {
                SocketChannel.open(new InetSocketAddress("127.0.0.1", port))
                        .configureBlocking(false)
                        .register(selector, SelectionKey.OP_WRITE, new long[1]);
            }
            ByteBuffer zeros = ByteBuffer.allocateDirect(256 << 10);
            while (selector.select(1500) > 0) {
                for (SelectionKey key : selector.selectedKeys()) {
                    write(key, zeros.clear());
                }
                selector.selectedKeys().clear();
            }
        }

        private void write(SelectionKey key, ByteBuffer bytes) throws IOException {
            long[] sent = (long[]) key.attachment();
            try {
                sent[0] += ((SocketChannel) key.channel()).write(bytes);
            } catch (IOException reset) {
                cutOff++;
                key.channel().close();
            }
            if (sent[0] > MOST_PER_CLIENT) {
                key.interestOps(0);
            }
        }

        @Override
        public void close() throws IOException {
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
            selector.close();
        }
    }
}
