package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.netty.embedding.Peer.bytes;
import static io.asyncio.netty.embedding.Peer.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("embedding")
final class ServerShutdownTest {
    private static final Duration AMPLE = Duration.ofHours(1);

    private static void greetAndEcho(StreamReader reader, StreamWriter writer) throws IOException {
        writer.write(bytes(">"));
        writer.write(reader.readAll());
    }

    private static StreamPair greeted(Server server) throws IOException {
        StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port());
        peer.reader().readExactly(1);
        return peer;
    }

    @ParameterizedTest
    @EnumSource
    void aRequestInFlightFinishesWhileNewClientsAreRefused(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            host.run(() -> {
                Server server = Streams.startServer(ServerShutdownTest::greetAndEcho, Host.LOOPBACK, 0);
                try (StreamPair peer = greeted(server)) {
                    Task<?> shutdown = createTask(() -> server.shutdown(AMPLE));
                    sleep(Duration.ZERO);
                    assertThrows(ConnectException.class, () -> greeted(server));
                    assertFalse(shutdown.isDone());
                    peer.writer().write(bytes("late"));
                    peer.writer().writeEof();
                    assertEquals("late", text(peer.reader().readAll()));
                    await(shutdown);
                }
            });
        }
    }

    @Test
    void aClientThatOutstaysTheGraceIsCutOff() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Server server = Streams.startServer(ServerShutdownTest::greetAndEcho, Host.LOOPBACK, 0);
                try (StreamPair peer = greeted(server)) {
                    server.shutdown(Duration.ofMillis(10));
                    assertNull(peer.reader().read(1));
                }
            });
        }
    }

    @Test
    void aReplyThatTheGraceCutsShortEndsInAResetAndIsReported(Logs logs) throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Server server =
                        Streams.startServer((reader, writer) -> writer.write(new byte[32 << 20]), Host.LOOPBACK, 0);
                try (StreamPair peer = greeted(server)) {
                    server.shutdown(Duration.ofMillis(10));
                    assertThrows(IOException.class, () -> peer.reader().readAll());
                }
            });
        }
        logs.take("the grace of its server's shutdown was over");
    }

    @Test
    void cancellingItCutsTheGraceShort() throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                Server server = Streams.startServer(ServerShutdownTest::greetAndEcho, Host.LOOPBACK, 0);
                try (StreamPair peer = greeted(server)) {
                    Task<?> shutdown = createTask(() -> server.shutdown(AMPLE));
                    sleep(Duration.ZERO);
                    shutdown.cancel();
                    waitAll(List.of(shutdown));
                    assertTrue(shutdown.isCancelled());
                    assertNull(peer.reader().read(1));
                }
            });
        }
    }
}
