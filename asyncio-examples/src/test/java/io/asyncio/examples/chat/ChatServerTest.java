package io.asyncio.examples.chat;

import static io.asyncio.Asyncio.sleep;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.NetworkOptions;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The chat server, unchanged, with no sockets and no waiting. */
final class ChatServerTest {
    private static void withChat(NetworkOptions network, Action test) throws Exception {
        VirtualLoop.run(network, () -> {
            ChatServer.start("127.0.0.1", 8888, ofHours(1));
            test.run();
        });
    }

    private static StreamPair join() throws IOException {
        StreamPair client = Streams.openConnection("127.0.0.1", 8888);
        assertTrue(hear(client).startsWith("* welcome, guest"));
        return client;
    }

    private static void say(StreamPair client, String line) throws IOException {
        client.writer().write((line + "\n").getBytes(UTF_8));
        client.writer().drain();
    }

    private static String hear(StreamPair client) throws IOException {
        return new String(client.reader().readLine(), UTF_8).stripTrailing();
    }

    @Test
    void aSilentClientIsDismissedAfterAnHour() throws Exception {
        withChat(NetworkOptions.DEFAULT, () -> {
            StreamPair client = join();
            sleep(ofMinutes(59));
            say(client, "still here");

            assertEquals("* goodbye: idle for 3600 s", hear(client));
            assertNull(client.reader().readLine());
            assertEquals(
                    ofMinutes(119),
                    Duration.ofNanos(Asyncio.getRunningLoop().time().nanos()));
        });
    }

    @Test
    void linesReachTheOthersWholeThoughTheyArriveAByteAtATime() throws Exception {
        withChat(NetworkOptions.DEFAULT.withFragments(1).withLatency(Duration.ofMillis(30)), () -> {
            StreamPair first = join();
            StreamPair second = join();
            say(second, "grüß dich\r");
            second.close();

            assertEquals("* guest2 joined", hear(first));
            assertEquals("guest2: grüß dich", hear(first));
            assertEquals("* guest2 left", hear(first));
        });
    }

    @Test
    void aClientThatDoesNotReadMissesLinesAndHarmsNobody() throws Exception {
        withChat(NetworkOptions.DEFAULT, () -> {
            StreamPair speaker = join();
            StreamPair slow = join();
            StreamPair listener = join();
            String text = "x".repeat(1000);
            for (int i = 0; i < 3000; i++) {
                say(speaker, text);
                assertEquals("guest1: " + text, hear(listener));
            }
            assertTrue(Asyncio.getRunningLoop().statistics().unsentBytes() < 70_000);

            assertEquals("* guest3 joined", hear(slow));
            int heard = 0;
            String line = hear(slow);
            for (; line.startsWith("guest1"); line = hear(slow)) {
                heard++;
            }
            assertEquals("* you missed " + (3000 - heard) + " lines", line);
        });
    }

    @Test
    void anEndlessLineEndsItsConnection() throws Exception {
        withChat(NetworkOptions.DEFAULT, () -> {
            StreamPair client = join();
            client.writer().write(new byte[5000]);
            assertEquals("* goodbye: a line may have 4096 bytes", hear(client));
        });
    }
}
