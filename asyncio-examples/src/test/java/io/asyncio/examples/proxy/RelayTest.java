package io.asyncio.examples.proxy;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.contract.Steps;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.sync.AsyncQueue;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs twice, with the client and the server in each other's place. */
final class RelayTest {
    private static final String HOST = "127.0.0.1";

    private record Ends(StreamPair near, StreamPair far) {}

    private static StreamPair connectThroughProxy(int serverPort) throws IOException {
        return Streams.openConnection(
                HOST, Streams.startServer(new Relay(HOST, serverPort), HOST, 0).port());
    }

    private static Ends connect(boolean nearIsClient) throws IOException {
        AsyncQueue<StreamPair> accepted = new AsyncQueue<>();
        Server server = Streams.startServer(
                (reader, writer) -> {
                    writer.keepOpen();
                    accepted.put(new StreamPair(reader, writer));
                },
                HOST,
                0);
        StreamPair client = connectThroughProxy(server.port());
        return nearIsClient ? new Ends(client, accepted.get()) : new Ends(accepted.get(), client);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHalfCloseGoesThroughAndTheOtherDirectionStaysOpen(boolean nearIsClient) throws Exception {
        byte[] reply = new byte[8 << 20];
        new Random(1).nextBytes(reply);
        Asyncio.run(() -> {
            Ends ends = connect(nearIsClient);
            ends.near.writer().write("request".getBytes(UTF_8));
            ends.near.writer().writeEof();
            assertEquals("request", new String(ends.far.reader().readAll(), UTF_8));
            ends.far.writer().write(reply);
            ends.far.close();
            assertArrayEquals(reply, ends.near.reader().readAll());
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReceiverThatTakesNothingStopsTheSender(boolean nearIsClient) throws Exception {
        int mebibytes = 128;
        Asyncio.run(() -> {
            Ends ends = connect(nearIsClient);
            int[] sent = {0};
            createTask(() -> {
                for (; sent[0] < mebibytes; sent[0]++) {
                    ends.near.writer().write(new byte[1 << 20]);
                    ends.near.writer().drain();
                }
            });
            for (int seen = -1; seen != sent[0]; Steps.settle()) {
                seen = sent[0];
                // Longer than TCP waits before it acknowledges.
                sleep(Duration.ofMillis(150));
            }
            assertTrue(sent[0] < mebibytes, "the proxy took in everything");
            for (int received = 0; received < mebibytes; received++) {
                ends.far.reader().readExactly(1 << 20);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetGoesThroughAsAReset(boolean nearIsClient) throws Exception {
        Asyncio.run(() -> {
            Ends ends = connect(nearIsClient);
            ends.near.writer().write(new byte[1]);
            ends.far.reader().readExactly(1);
            ends.near.writer().transport().unwrap(Channel.class).config().setOption(ChannelOption.SO_LINGER, 0);
            ends.near.writer().transport().abort();
            assertThrows(IOException.class, () -> ends.far.reader().readAll());
        });
    }

    @Test
    void aServerThatIsDownGivesTheClientAReset() throws Exception {
        Asyncio.run(() -> {
            Server down = Streams.startServer((reader, writer) -> {}, HOST, 0);
            down.close();
            assertThrows(
                    IOException.class,
                    () -> connectThroughProxy(down.port()).reader().readAll());
        });
    }
}
