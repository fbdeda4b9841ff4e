package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.support.Facility.LINUX;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.LoopStatistics;
import io.asyncio.LoopTime;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.netty.tls.TlsKit;
import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Needs;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Two minutes, or {@code -Dsoak.seconds}, of mixed traffic on loopback, with resets and timeouts, after which the process holds what it held before.
 * Its name keeps it out of {@code mvn verify}: run it with {@code mvn test -pl asyncio-netty -am -Dtest=Soak}.
 */
@Needs(LINUX)
final class Soak {
    private static final String HOST = "127.0.0.1";
    private static final Duration LENGTH = ofSeconds(Integer.getInteger("soak.seconds", 120));
    private static final int CLIENTS = 24;
    private static final long HEAP_SLACK = 2 << 20;

    /** Netty's allocator keeps chunks for reuse. That every buffer went back to it is checked after each test. */
    private static final long DIRECT_SLACK = 16 << 20;

    static {
        // The JDK would take longer than this test to fill its cache of 20,480 TLS sessions.
        System.setProperty("javax.net.ssl.sessionCacheSize", "100");
    }

    private final Map<String, Integer> counts = new TreeMap<>();
    private int protocolPort;
    private int streamPort;
    private int tlsPort;
    private int udpPort;

    private record Held(long threads, int descriptors, int tasks, int timers, int connections, long unsent) {}

    @Test
    @Timeout(300)
    void nothingAccumulates() throws Exception {
        Asyncio.run(() -> {
            startServers();
            traffic(ofSeconds(10), 1);
            Held before = held();
            long heapBefore = liveHeap();
            long directBefore = directMemory();
            counts.clear();

            traffic(LENGTH, 2);

            System.out.printf(
                    "%s%nbefore: %s heap=%,d direct=%,d%nafter:  %s heap=%,d direct=%,d%n",
                    counts, before, heapBefore, directBefore, held(), liveHeap(), directMemory());
            assertEquals(before, held());
            assertTrue(liveHeap() < heapBefore + HEAP_SLACK);
            assertTrue(directMemory() < directBefore + DIRECT_SLACK);
            assertTrue(counts.size() >= 6, counts.toString());
        });
    }

    private void startServers() throws Exception {
        protocolPort = getRunningLoop().createServer(Echo::new, HOST, 0).await().port();
        streamPort = Streams.startServer(Soak::echo, HOST, 0).port();
        tlsPort = Streams.startServer(Soak::echo, HOST, 0, ServerOptions.DEFAULT.withTls(TlsKit.SERVER))
                .port();
        DatagramStream udp = Streams.openDatagram(DatagramOptions.local(HOST, 0));
        udpPort = udp.localAddress().getPort();
        Asyncio.createTask(() -> {
            for (Datagram datagram; (datagram = udp.receive()) != null; ) {
                udp.send(datagram.data(), datagram.sender());
            }
        });
    }

    private void traffic(Duration length, int seed) throws Exception {
        LoopTime end = getRunningLoop().time().plus(length);
        withTaskGroup(clients -> {
            for (int i = 0; i < CLIENTS; i++) {
                Random random = new Random(seed * 1000L + i);
                clients.createTask(() -> {
                    while (getRunningLoop().time().isBefore(end)) {
                        counts.merge(visit(random), 1, Integer::sum);
                        // Keeps the closed connections within the system's supply of ports.
                        sleep(ofMillis(random.nextInt(60)));
                    }
                });
            }
        });
        // Longer than a connection lingers.
        sleep(ofSeconds(3));
    }

    /** One client's stay. One in four is cut off by a timeout, wherever it is: connecting, shaking hands or waiting. */
    private String visit(Random random) throws Exception {
        boolean hurried = random.nextInt(4) == 0;
        byte[] message = new byte[1 + random.nextInt(1 << random.nextInt(20))];
        random.nextBytes(message);
        try {
            return withTimeout(
                    hurried ? Duration.ofNanos(random.nextInt(3_000_000)) : ofSeconds(30),
                    () -> random.nextInt(5) == 0 ? exchangeDatagram() : exchange(random, message));
        } catch (TimeoutException timeout) {
            assertTrue(hurried, () -> getRunningLoop().dumpTasks().toString());
            return "timed out";
        }
    }

    private String exchange(Random random, byte[] message) throws IOException {
        int kind = random.nextInt(3);
        ConnectOptions options = kind == 2 ? ConnectOptions.DEFAULT.withTls(TlsKit.CLIENT) : ConnectOptions.DEFAULT;
        try (StreamPair peer =
                Streams.openConnection(HOST, new int[] {protocolPort, streamPort, tlsPort}[kind], options)) {
            peer.writer().write(message);
            switch (random.nextInt(4)) {
                case 0 -> {
                    peer.writer().transport().reset();
                    return "reset";
                }
                case 1 -> {
                    return "closed unread";
                }
                default -> {
                    assertArrayEquals(message, peer.reader().readExactly(message.length));
                    return kind == 2 ? "TLS echo" : "TCP echo";
                }
            }
        }
    }

    private String exchangeDatagram() throws IOException {
        try (DatagramStream peer = Streams.openDatagram(DatagramOptions.remote(HOST, udpPort))) {
            peer.send(new byte[100]);
            assertEquals(100, peer.receive().data().length);
            return "UDP echo";
        }
    }

    private static Held held() {
        LoopStatistics loop = getRunningLoop().statistics();
        // The JDK's pool of carriers for virtual threads grows and shrinks by itself.
        long threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.getName().startsWith("ForkJoinPool"))
                .count();
        return new Held(
                threads,
                new File("/proc/self/fd").list().length,
                loop.tasks(),
                loop.timers(),
                loop.connections(),
                loop.unsentBytes());
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static long directMemory() {
        return ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT)
                .metric()
                .usedDirectMemory();
    }

    private static void echo(StreamReader reader, StreamWriter writer) throws IOException {
        for (byte[] data; (data = reader.read(65536)) != null; ) {
            writer.write(data);
            writer.drain();
        }
    }
}
