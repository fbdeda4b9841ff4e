package io.asyncio.examples.rpc;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.AsyncSequence;
import io.asyncio.Checks;
import io.asyncio.Task;
import io.asyncio.examples.Main;
import io.asyncio.examples.Serving;
import io.asyncio.net.Server;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import io.asyncio.testing.AsyncTest;
import io.asyncio.testing.NetworkOptions;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class RpcTest {
    private static final Duration LONG = ofSeconds(60);

    private static RpcClient client() {
        RpcClient client = new RpcClient("rpc.test", 1);
        createTask(client::keepConnected);
        return client;
    }

    @AsyncTest
    void callsShareOneConnectionAndASlowOneHoldsUpNoOther() throws Exception {
        Streams.startServer(RpcServer::serve, "rpc.test", 1);
        RpcClient client = client();
        Task<String> slow = createTask(() -> client.call("sleep 3000", LONG));

        assertThrows(TimeoutException.class, () -> client.call("sleep 2000", ofSeconds(1)));
        assertEquals("\u20ac", client.call("echo \u20ac", LONG));
        assertEquals(1000, Virtual.millis());
        assertEquals("slept", await(slow));
        assertEquals(2, getRunningLoop().statistics().connections());
    }

    @AsyncTest
    void aServerThatIsFullRefusesCallsAndStaysConnected() throws Exception {
        Streams.startServer(RpcServer::serve, "rpc.test", 1);
        RpcClient client = client();

        List<String> replies = await(gather(Stream.generate(() -> createTask(() -> client.call("sleep 20000", LONG)))
                .limit(257)
                .toList()));

        assertEquals(256, Collections.frequency(replies, "slept"));
        assertContains(replies.get(256), "256 calls");
    }

    @AsyncTest
    void theHeartbeatFindsASilentServerAndTheClientConnectsAgain() throws Exception {
        Server silent = Streams.startServer((reader, writer) -> Checks.hang(), "rpc.test", 1);
        RpcClient client = client();

        assertThrows(IOException.class, () -> client.call("ping", LONG));
        assertEquals(15_000, Virtual.millis());

        silent.close();
        Streams.startServer(RpcServer::serve, "rpc.test", 1);
        assertEquals("pong", client.call("ping", LONG));
    }

    @AsyncTest
    void thePausesBetweenAttemptsDoubleUpToALimit() throws Exception {
        List<Long> attempts = new ArrayList<>();
        Streams.startServer((reader, writer) -> attempts.add(Virtual.millis()), "rpc.test", 1);
        client();

        sleep(ofSeconds(17));

        assertEquals(List.of(0L, 100L, 300L, 700L, 1500L, 3100L, 6300L, 11_300L, 16_300L), attempts);
    }

    @Test
    void onAFaultyNetworkEachCallGetsItsOwnReplyOrAFailure() throws Exception {
        int[] answeredAndFailed = {0, 0};
        for (int seed = 0; seed < 40; seed++) {
            NetworkOptions network = NetworkOptions.DEFAULT
                    .withSeed(seed)
                    .withFragments(5)
                    .withLatency(ofMillis(1), ofMillis(80))
                    .withResets(0.05);
            VirtualLoop.run(network, () -> {
                Streams.startServer(RpcServer::serve, "rpc.test", 1);
                RpcClient client = client();
                AsyncSequence.of(IntStream.range(0, 60).boxed().toList())
                        .mapConcurrent(8, number -> {
                            sleep(ofMillis(37L * number));
                            try {
                                assertEquals("call " + number, client.call("echo call " + number, LONG));
                                return 0;
                            } catch (IOException lost) {
                                return 1;
                            }
                        })
                        .forEach(outcome -> answeredAndFailed[outcome]++);
            });
        }
        assertTrue(
                answeredAndFailed[1] > 0 && answeredAndFailed[0] > 3 * answeredAndFailed[1],
                Arrays.toString(answeredAndFailed));
    }

    @Test
    void theCommandServesAndCalls() throws Exception {
        try (Serving server = Serving.start(List.of(), Main.class, "rpc", "--port", "0");
                ChildJvm client = ChildJvm.start(
                        List.of(), Main.class, "rpc", "--port", "" + server.port(), "sleep 50", "ping")) {
            assertEquals(0, client.awaitExit(), client.output());
            assertContains(client.output(), "slept\npong");
        }
    }
}
