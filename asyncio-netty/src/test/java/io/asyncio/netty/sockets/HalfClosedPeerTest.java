package io.asyncio.netty.sockets;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.netty.ByteBufProtocol;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.NettyLoop;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncQueue;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Output in many buffers fills the socket of a peer that has ended its own. */
@ParameterizedClass
@EnumSource(IoBackend.class)
final class HalfClosedPeerTest {
    private static final int PIECE = 4096;
    private static final byte[] OUTPUT = new byte[16 << 20];

    static {
        new Random(1).nextBytes(OUTPUT);
    }

    enum Writer {
        ACCEPTED,
        DIALLED,
        UNIX
    }

    private record Ends(StreamPair writing, StreamPair peer) implements AutoCloseable {
        @Override
        public void close() {
            writing.close();
            peer.close();
        }
    }

    @Parameter
    IoBackend backend;

    @TempDir
    Path folder;

    private void run(Action main) throws Exception {
        assumeTrue(backend.isAvailable());
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(() -> withTimeout(Duration.ofSeconds(20), main));
        }
    }

    private Ends connect(Writer writer) throws IOException {
        AsyncQueue<StreamPair> accepted = new AsyncQueue<>();
        ClientHandler keep = (in, out) -> {
            out.keepOpen();
            accepted.put(new StreamPair(in, out));
        };
        Path path = folder.resolve("s");
        boolean unix = writer == Writer.UNIX;
        try (Server server = unix ? Streams.startUnixServer(keep, path) : Streams.startServer(keep, "127.0.0.1", 0)) {
            StreamPair dialled =
                    unix ? Streams.openUnixConnection(path) : Streams.openConnection("127.0.0.1", server.port());
            return writer == Writer.DIALLED ? new Ends(dialled, accepted.get()) : new Ends(accepted.get(), dialled);
        }
    }

    private static void writeAll(StreamWriter writer) throws IOException {
        for (int start = 0; start < OUTPUT.length; start += PIECE) {
            ByteBufProtocol.write(writer.transport(), Unpooled.wrappedBuffer(OUTPUT, start, PIECE));
            writer.drain();
        }
        writer.close();
        writer.waitClosed();
    }

    /** Returns once the socket has been full for a while. */
    private static Task<?> fill(Ends ends) {
        Task<?> writing = createTask(() -> writeAll(ends.writing.writer()));
        long unsent;
        do {
            unsent = ends.writing.writer().transport().writeBufferSize();
            sleep(Duration.ofMillis(50));
        } while (unsent == 0 || unsent != ends.writing.writer().transport().writeBufferSize());
        return writing;
    }

    @ParameterizedTest
    @EnumSource
    void itAllArrivesIfTheEndCameFirst(Writer writer) throws Exception {
        run(() -> {
            try (Ends ends = connect(writer)) {
                ends.peer.writer().writeEof();
                ends.writing.reader().readAll();
                Task<?> writing = fill(ends);

                assertArrayEquals(OUTPUT, ends.peer.reader().readAll());
                writing.await();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void itAllArrivesIfTheSocketWasFullFirst(Writer writer) throws Exception {
        run(() -> {
            try (Ends ends = connect(writer)) {
                Task<?> writing = fill(ends);
                ends.peer.writer().writeEof();
                ends.writing.reader().readAll();

                assertArrayEquals(OUTPUT, ends.peer.reader().readAll());
                writing.await();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void theWriterLearnsThatThePeerHasLeft(Writer writer) throws Exception {
        run(() -> {
            try (Ends ends = connect(writer)) {
                ends.peer.writer().writeEof();
                Task<?> writing = fill(ends);

                ends.peer.writer().transport().reset();

                assertThrows(IOException.class, writing::await);
            }
        });
    }
}
