package io.asyncio.netty.embedding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.NoBufferLeft;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.Version;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The build runs this package as it is, and with {@code -Dhost.netty=VERSION} on the same classes. */
@Tag("embedding")
final class NettyVersionTest {
    private static final String EXPECTED = System.getProperty("expected.netty.version");

    @Test
    void everyNettyJarHasTheVersionThatTheBuildMeant() {
        assertEquals(
                Set.of(EXPECTED),
                Version.identify().values().stream()
                        .map(Version::artifactVersion)
                        .collect(Collectors.toSet()));
    }

    @Test
    void theLeakCheckWorksOnThisVersion() {
        ByteBuf buffer = ByteBufAllocator.DEFAULT.directBuffer(1);
        assertEquals(1, NoBufferLeft.openCount());
        buffer.release();
    }

    @Test
    void aLoopOfOurOwnNeeds42AndSaysSo() {
        if (EXPECTED.startsWith("4.1.")) {
            String refusal = assertThrows(UnsupportedOperationException.class, NettyLoop::create)
                    .getMessage();
            assertTrue(refusal.contains("needs Netty 4.2") && refusal.contains("NettyLoop.attach"), refusal);
        } else {
            NettyLoop loop = NettyLoop.create();
            loop.close();
            assertTrue(loop.isClosed());
        }
    }
}
