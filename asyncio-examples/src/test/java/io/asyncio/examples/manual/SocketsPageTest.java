package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import org.junit.jupiter.api.Test;

/** The example of the manual's page on raw sockets. */
final class SocketsPageTest {
    static long countBytes(Pipe.SourceChannel source) throws Exception {
        EventLoop loop = getRunningLoop();
        Future<Long> total = loop.createFuture();
        ByteBuffer buffer = ByteBuffer.allocate(8192);
        long[] count = {0};
        source.configureBlocking(false);
        loop.addReader(source, () -> {
            if (source.read(buffer.clear()) < 0) {
                total.trySetResult(count[0]);
            }
            count[0] += buffer.position();
        });
        try {
            return await(total);
        } finally {
            loop.removeReader(source);
        }
    }

    @Test
    void aReaderCountsWhatAPipeHolds() throws Exception {
        Pipe pipe = Pipe.open();
        try (Pipe.SourceChannel source = pipe.source()) {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(100));
            }
            assertEquals(100L, Asyncio.run(() -> countBytes(source)));
        }
    }
}
