package io.asyncio.benchmark;

import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.benchmark.TaskPrograms.inTasks;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.asyncio.Runner;
import io.asyncio.Step;
import io.asyncio.benchmark.Stopwatch.Program;
import io.asyncio.benchmark.Stopwatch.Tally;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.netty.NettyTls;
import io.asyncio.process.Subprocess;
import io.asyncio.process.SubprocessOptions;
import io.asyncio.process.Subprocesses;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncQueue;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;

/** I/O that has both of its ends on one default loop. {@code io_programs.py} does the same. Arguments: CERT KEY. */
final class IoPrograms {
    private static final int AUDIENCE = 1000;
    private static final byte[] SMALL = noise(64);
    private static final byte[] MEDIUM = noise(1024);
    private static final byte[] LARGE = noise(64 * 1024);
    private static final byte[] LINE = ("x".repeat(60_000) + "\n").getBytes(US_ASCII);
    private static final byte[] HUGE = noise(32 << 20);

    private final List<StreamPair> listeners = new ArrayList<>();
    private final List<StreamWriter> members = new ArrayList<>();

    private IoPrograms() {}

    public static void main(String[] args) throws Exception {
        try (Runner runner = new Runner()) {
            IoPrograms room = new IoPrograms();
            Stopwatch stopwatch = new Stopwatch();
            BiConsumer<String, Program> add = (name, program) -> stopwatch.add(name, 10, runner, program);
            add.accept("connect, read 64 bytes, close", connections(ServerOptions.DEFAULT, ConnectOptions.DEFAULT));
            add.accept("the same with TLS", tlsConnections(SslProvider.JDK, args[0], args[1]));
            add.accept("the same with TLS by BoringSSL", tlsConnections(SslProvider.OPENSSL, args[0], args[1]));
            add.accept("a refused connect", IoPrograms::refusals);
            stopwatch.add("a line of 60 KB", 200, runner, transfers(LINE, StreamReader::readLine));
            stopwatch.add("one write of 32 MiB", 1, runner, transfers(HUGE, reader -> reader.readExactly(HUGE.length)));
            stopwatch.add("Unix socket echo, 1 KiB", 1000, runner, IoPrograms::unixEchoes);
            stopwatch.add("broadcast to 1,000 clients, for each", AUDIENCE, runner, room::broadcasts);
            stopwatch.add("64 KiB through the pipes of `cat`", 500, runner, IoPrograms::pipes);
            stopwatch.serve();
        }
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static Program tlsConnections(SslProvider provider, String cert, String key) throws IOException {
        Tls client = provider == SslProvider.JDK
                ? Tls.client().withTrust(Path.of(cert))
                : NettyTls.of(SslContextBuilder.forClient()
                        .sslProvider(provider)
                        .trustManager(new File(cert))
                        .build());
        return connections(
                ServerOptions.DEFAULT.withTls(EchoServer.tls(provider, cert, key)),
                ConnectOptions.DEFAULT.withTls(client));
    }

    /** The server closes first, or closed connections would use up the client's ports. */
    private static Program connections(ServerOptions serving, ConnectOptions dialling) {
        return (n, tally) -> {
            try (Server server =
                    Streams.startServer((reader, writer) -> writer.write(SMALL), Listeners.HOST, 0, serving)) {
                inTasks(10, () -> {
                    for (int i = 0; i < n / 10; i++) {
                        try (StreamPair client = Streams.openConnection(Listeners.HOST, server.port(), dialling)) {
                            tally.countIf(Arrays.equals(client.reader().readAll(), SMALL));
                        }
                    }
                });
            }
        };
    }

    private static void refusals(int n, Tally tally) throws Exception {
        // Bound, so that nobody else takes its port, but not listening.
        try (SocketChannel deaf = SocketChannel.open().bind(new InetSocketAddress(Listeners.HOST, 0))) {
            for (int i = 0; i < n; i++) {
                try {
                    Streams.openConnection(Listeners.HOST, deaf.socket().getLocalPort())
                            .close();
                } catch (ConnectException refused) {
                    tally.count();
                }
            }
        }
    }

    /** A server writes {@code message} again and again, and its client takes each with one call. */
    private static Program transfers(byte[] message, Step<StreamReader, byte[]> read) {
        return (n, tally) -> {
            ClientHandler sender = (reader, writer) -> {
                for (int i = 0; i < n; i++) {
                    writer.write(message);
                    writer.drain();
                }
            };
            try (Server server = Streams.startServer(sender, Listeners.HOST, 0);
                    StreamPair client = Streams.openConnection(Listeners.HOST, server.port())) {
                for (int i = 0; i < n; i++) {
                    tally.countIf(Arrays.equals(read.apply(client.reader()), message));
                }
            }
        };
    }

    private static void unixEchoes(int n, Tally tally) throws Exception {
        Path directory = Files.createTempDirectory("echo");
        Path path = directory.resolve("socket");
        try (Server server = Streams.startUnixServer(StreamReader::transferTo, path)) {
            inTasks(10, () -> {
                try (StreamPair client = Streams.openUnixConnection(path)) {
                    for (int i = 0; i < n / 10; i++) {
                        client.writer().write(MEDIUM);
                        client.writer().drain();
                        tally.countIf(Arrays.equals(client.reader().readExactly(MEDIUM.length), MEDIUM));
                    }
                }
            });
        } finally {
            Files.deleteIfExists(path);
            Files.delete(directory);
        }
    }

    /** Each message is heard by all before the next is sent, so that no two share a write. */
    private void broadcasts(int n, Tally tally) throws Exception {
        if (members.isEmpty()) {
            fillRoom();
        }
        for (int i = 0; i < n / AUDIENCE; i++) {
            for (StreamWriter member : members) {
                member.write(SMALL);
                member.drain();
            }
            for (StreamPair listener : listeners) {
                tally.countIf(Arrays.equals(listener.reader().readExactly(SMALL.length), SMALL));
            }
        }
    }

    /** Done once, during the warm-up. */
    private void fillRoom() throws IOException {
        AsyncQueue<StreamWriter> arrivals = new AsyncQueue<>();
        try (Server server = Streams.startServer(
                (reader, writer) -> {
                    writer.keepOpen();
                    arrivals.put(writer);
                },
                Listeners.HOST,
                0)) {
            for (int i = 0; i < AUDIENCE; i++) {
                listeners.add(Streams.openConnection(Listeners.HOST, server.port()));
                members.add(arrivals.get());
            }
        }
    }

    private static void pipes(int n, Tally tally) throws Exception {
        try (Subprocess cat = Subprocesses.createSubprocessExec(List.of("cat"), SubprocessOptions.PIPES)) {
            withTaskGroup(group -> {
                group.createTask(() -> {
                    for (int i = 0; i < n; i++) {
                        cat.stdin().write(LARGE);
                        cat.stdin().drain();
                    }
                    cat.stdin().close();
                });
                for (int i = 0; i < n; i++) {
                    tally.countIf(Arrays.equals(cat.stdout().readExactly(LARGE.length), LARGE));
                }
            });
            cat.await();
        }
    }
}
