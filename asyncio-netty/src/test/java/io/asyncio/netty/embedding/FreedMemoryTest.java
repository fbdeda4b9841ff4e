package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.IoBackend;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A direct buffer can outlive the arena that its memory came from. */
@Tag("embedding")
@EnabledForJreRange(min = JRE.JAVA_22)
final class FreedMemoryTest {
    /** By reflection, since the tests are compiled for JDK 17. */
    private static ByteBuffer freedBuffer(long size) throws Exception {
        Class<?> arenas = Class.forName("java.lang.foreign.Arena");
        try (AutoCloseable arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null)) {
            Object segment = arenas.getMethod("allocate", long.class).invoke(arena, size);
            return (ByteBuffer) Class.forName("java.lang.foreign.MemorySegment")
                    .getMethod("asByteBuffer")
                    .invoke(segment);
        }
    }

    @ParameterizedTest
    @CsvSource({"NIO, 32768", "EPOLL, 100", "EPOLL, 32768", "IO_URING, 32768"})
    void aWriteOfItThrowsAndSendsNothing(IoBackend io, long size) throws Exception {
        ByteBuffer freed = freedBuffer(size);
        Protocol careless = new Protocol() {
            @Override
            public void connectionMade(Transport transport) {
                assertThrows(IllegalStateException.class, () -> transport.write(freed));
                transport.write(Peer.bytes("sound"));
            }
        };
        try (Host host = Host.start(io)) {
            int[] port = {0};
            host.run(() -> port[0] = host.loop()
                    .createServer(() -> careless, Host.LOOPBACK, 0)
                    .await()
                    .port());
            try (Peer peer = Peer.connect(port[0])) {
                assertEquals("sound", peer.read(5));
            }
        }
    }
}
