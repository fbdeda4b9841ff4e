package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.getRunningLoop;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.LoopTime;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.AsyncTest;
import io.asyncio.testing.NetworkOptions;
import io.asyncio.testing.VirtualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The code of docs/testing.md. */
final class TestingPageTest {
    @AsyncTest
    void anIdleClientIsDismissedAfterFiveMinutes() throws Exception {
        Streams.startServer(ShoutServer::shout, "shout.test", 7);
        StreamPair client = Streams.openConnection("shout.test", 7);
        LoopTime start = getRunningLoop().time();

        assertEquals("BYE", client.reader().readUtf8Line());
        assertEquals(Duration.ofMinutes(5), getRunningLoop().time().since(start));
    }

    @Test
    void linesSurviveAnyFragmentation() throws Exception {
        for (int seed = 0; seed < 20; seed++) {
            NetworkOptions network = NetworkOptions.DEFAULT
                    .withSeed(seed)
                    .withFragments(3)
                    .withLatency(Duration.ofMillis(5), Duration.ofMillis(200));
            VirtualLoop.run(network, () -> {
                Streams.startServer(ShoutServer::shout, "shout.test", 7);
                StreamPair client = Streams.openConnection("shout.test", 7);
                client.writer().write("one\ntwo\n");
                client.writer().writeEof();
                assertEquals(List.of("ONE", "TWO"), client.reader().lines().toList(), network.toString());
            });
        }
    }

    @Test
    void callbacksNeedNoTask() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            List<String> fired = new ArrayList<>();
            loop.callLater(Duration.ofDays(2), () -> fired.add("later"));
            loop.callLater(Duration.ofDays(1), () -> fired.add("sooner"));
            loop.runUntilIdle();
            assertEquals(List.of("sooner", "later"), fired);
        }
    }
}
