package io.asyncio.netty;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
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

    @ParameterizedTest
    @CsvSource({"switch, 100", "spawn, 1000", "protocol, 1400", "stream, 1600"})
    void staysWithinItsBudget(String work, long budget) throws Exception {
        try (ChildJvm jvm = ChildJvm.start(
                List.of("-XX:TieredStopAtLevel=1", "-Dio.netty.leakDetection.level=disabled"), Counter.class, work)) {
            assertEquals(0, jvm.awaitExit(), jvm.output());
            long bytes = Long.parseLong(
                    jvm.output().lines().reduce((first, last) -> last).orElseThrow());
            assertTrue(bytes <= budget, "a " + work + " allocates " + bytes + " bytes, and its budget is " + budget);
        }
    }

    static final class Counter {
        private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        public static void main(String[] args) throws Exception {
            Asyncio.run(() -> System.out.println(
                    switch (args[0]) {
                        case "switch" -> bytesEach(() -> repeat(() -> sleep(Duration.ZERO)));
                        case "spawn" ->
                            bytesEach(() -> repeat(() -> createTask(() -> {}).join()));
                        case "protocol" ->
                            echoes(Asyncio.getRunningLoop()
                                    .createServer(Echo::new, "127.0.0.1", 0)
                                    .await());
                        default ->
                            echoes(Streams.startServer(
                                    (reader, writer) -> {
                                        for (byte[] data; (data = reader.read(MESSAGE)) != null; ) {
                                            writer.write(data);
                                            writer.drain();
                                        }
                                    },
                                    "127.0.0.1",
                                    0));
                    }));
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

        /** The client's blocking socket and direct buffer allocate nothing. */
        private static long echoes(Server server) throws Exception {
            ByteBuffer buffer = ByteBuffer.allocateDirect(MESSAGE);
            try (SocketChannel client = SocketChannel.open(new InetSocketAddress("127.0.0.1", server.port()))) {
                return bytesEach(() -> Asyncio.toThread(() -> repeat(() -> {
                    client.write(buffer.clear());
                    for (buffer.clear(); buffer.hasRemaining(); ) {
                        client.read(buffer);
                    }
                })));
            }
        }
    }
}
