package io.asyncio.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Runner;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class NettyLoopTest {
    static void run(IoBackend backend, Action main) throws Exception {
        assumeTrue(backend.isAvailable(), () -> backend.unavailabilityReason().orElseThrow());
        try (Runner runner = new Runner(() -> NettyLoop.create(backend))) {
            runner.run(main);
        }
    }

    @Test
    void asyncioRunFindsTheAdapter() throws Exception {
        assertInstanceOf(NettyLoop.class, Asyncio.run(() -> Asyncio.getRunningLoop()));
    }

    @Test
    void theLeakCheckSeesAnOpenBuffer() {
        ByteBuf buffer = ByteBufAllocator.DEFAULT.directBuffer(1);
        assertEquals(1, NoBufferLeft.openCount());
        buffer.release();
    }

    @ParameterizedTest
    @EnumSource
    void aLargeReplyLongAfterTheHalfCloseArrivesWhole(IoBackend backend) throws Exception {
        byte[] reply = new byte[16 << 20];
        new Random(1).nextBytes(reply);
        run(backend, () -> {
            Server server = Streams.startServer(
                    (reader, writer) -> {
                        assertEquals("request", new String(reader.readAll(), UTF_8));
                        Asyncio.sleep(Duration.ofMillis(100));
                        writer.write(reply);
                    },
                    "127.0.0.1",
                    0);
            try (StreamPair peer = Streams.openConnection("localhost", server.port())) {
                peer.writer().write("request".getBytes(UTF_8));
                peer.writer().writeEof();
                assertArrayEquals(reply, peer.reader().readAll());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void datagramsOfEverySizePassBothWaysOnAConnectedEndpoint(IoBackend backend) throws Exception {
        run(backend, () -> {
            try (DatagramStream server = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
                    DatagramStream client = Streams.openDatagram(DatagramOptions.remote(
                            "127.0.0.1", server.localAddress().getPort()))) {
                for (int size : new int[] {1, 0, 2049, 65507}) {
                    client.send(new byte[size]);
                    Datagram request = server.receive();
                    assertEquals(client.localAddress(), request.sender());
                    server.send(request.data(), request.sender());
                    assertEquals(size, client.receive().data().length);
                }
            }
        });
    }
}
