package io.asyncio.testing;

import static io.asyncio.Asyncio.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import io.asyncio.Runner;
import io.asyncio.streams.*;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The examples of docs/testing.md. */
class ManualExamplesTest {
    static void echoLines(StreamReader reader, StreamWriter writer) throws IOException {
        try {
            for (byte[] line; (line = withTimeout(Duration.ofHours(1), reader::readLine)) != null; ) {
                writer.write(line);
                writer.drain();
            }
        } catch (TimeoutException idle) {
            writer.write("idle, goodbye\n".getBytes(UTF_8));
        }
    }

    @Test
    void anIdleClientIsSentAwayAfterAnHour() throws Exception {
        try (Runner runner = new Runner(VirtualLoop::new)) {
            runner.run(() -> {
                Streams.startServer(ManualExamplesTest::echoLines, "echo.test", 7);
                StreamPair client = Streams.openConnection("echo.test", 7);

                assertEquals("idle, goodbye\n", new String(client.reader().readAll(), UTF_8));
                assertEquals(
                        Duration.ofHours(1).toNanos(), getRunningLoop().time().nanos());
            });
        }
    }

    @Test
    void linesSurviveAnyFragmentation() throws Exception {
        for (int seed = 0; seed < 20; seed++) {
            NetworkOptions network = NetworkOptions.DEFAULT
                    .withSeed(seed)
                    .withFragments(3)
                    .withLatency(Duration.ofMillis(5), Duration.ofMillis(200));
            try (Runner runner = new Runner(() -> new VirtualLoop(network))) {
                runner.run(() -> {
                    Streams.startServer(ManualExamplesTest::echoLines, "echo.test", 7);
                    StreamPair client = Streams.openConnection("echo.test", 7);
                    client.writer().write("one\ntwo\n".getBytes(UTF_8));
                    client.writer().writeEof();
                    assertEquals("one\ntwo\n", new String(client.reader().readAll(), UTF_8), network.toString());
                });
            }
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
