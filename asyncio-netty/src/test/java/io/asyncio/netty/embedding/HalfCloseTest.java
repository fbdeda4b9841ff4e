package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Server;
import io.asyncio.netty.IoBackend;
import io.asyncio.netty.StreamHandler;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** On Netty's stock loops, where epoll would cut the reply and end the stream as if it were whole. */
@Tag("embedding")
final class HalfCloseTest {
    static final byte[] REPLY = Peer.noise(16 << 20);

    static ClientHandler lateReply(boolean paused) {
        return (reader, writer) -> {
            if (paused) {
                writer.transport().pauseReading();
                writer.write(Peer.bytes("paused"));
                sleep(Duration.ofMillis(100));
                writer.transport().resumeReading();
            }
            assertEquals("request", Peer.text(reader.readAll()));
            for (int half = 0; half < 2; half++) {
                sleep(Duration.ofMillis(50));
                writer.write(REPLY, half * REPLY.length / 2, REPLY.length / 2);
                writer.flush();
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"EPOLL, false", "EPOLL, true", "NIO, true", "IO_URING, true"})
    void aLargeReplyLongAfterTheHalfCloseArrivesWhole(IoBackend io, boolean paused) throws Exception {
        try (Host host = Host.start(io);
                Peer peer =
                        Peer.connect(host.serve(pipeline -> pipeline.addLast(new StreamHandler(lateReply(paused)))))) {
            assertTrue(!paused || peer.read(6).equals("paused"));
            assertArrayEquals(REPLY, peer.send("request").halfClose().readAllBytes());
        }
    }

    @ParameterizedTest
    @EnumSource
    void soItDoesOnAServerMadeOnTheAttachedLoop(IoBackend io) throws Exception {
        try (Host host = Host.start(io)) {
            host.run(() -> {
                try (Server server = Streams.startServer(lateReply(true), Host.LOOPBACK, 0);
                        StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    peer.reader().readExactly(6);
                    peer.writer().write(Peer.bytes("request"));
                    peer.writer().writeEof();
                    assertArrayEquals(REPLY, peer.reader().readAll());
                }
            });
        }
    }
}
