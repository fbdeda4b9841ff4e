package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.LoopTime;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.AsyncTest;
import java.time.Duration;

final class ShoutServerTest {
    @AsyncTest
    void anIdleClientIsDismissedAfterFiveMinutes() throws Exception {
        Streams.startServer(ShoutServer::shout, "shout.test", 7);
        try (StreamPair client = Streams.openConnection("shout.test", 7)) {
            LoopTime start = getRunningLoop().time();

            assertEquals("BYE", client.reader().readUtf8Line());
            assertEquals(Duration.ofMinutes(5), getRunningLoop().time().since(start));
        }
    }
}
