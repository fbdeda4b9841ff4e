package io.asyncio.examples.manual;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.examples.Printed;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.NetworkOptions;
import io.asyncio.testing.VirtualLoop;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The code of docs/testing.md, apart from {@link ShoutServerTest}. */
final class TestingPageTest {
    static List<String> repliesOnABadNetwork(int seed) throws Exception {
        NetworkOptions network = NetworkOptions.DEFAULT
                .withSeed(seed)
                .withFragments(3)
                .withLatency(Duration.ofMillis(5), Duration.ofMillis(200));
        return VirtualLoop.run(network, () -> {
            Streams.startServer(ShoutServer::shout, "shout.test", 7);
            try (StreamPair client = Streams.openConnection("shout.test", 7)) {
                client.writer().write("one\ntwo\n");
                client.writer().writeEof();
                return client.reader().lines().toList();
            }
        });
    }

    @Test
    void linesSurviveAnyFragmentation() throws Exception {
        for (int seed = 0; seed < 20; seed++) {
            assertEquals(List.of("ONE", "TWO"), repliesOnABadNetwork(seed), "seed " + seed);
        }
    }

    @Test
    void callbacksNeedNoTask() throws Exception {
        String printed = Printed.by(() -> {
            try (VirtualLoop loop = new VirtualLoop()) {
                loop.callLater(Duration.ofDays(2), () -> System.out.println("second"));
                loop.callLater(Duration.ofDays(1), () -> System.out.println("first"));
                loop.runUntilIdle();
            }
        });
        assertEquals("first\nsecond\n", printed);
    }
}
