package io.asyncio.testing;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.run;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.testing.NetworkTest.run;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.asyncio.contract.Recorder;
import io.asyncio.support.Logs;
import io.asyncio.support.Virtual;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The transport's time limits, and orders of events that real sockets cannot be made to show. */
class FailingPeerTest {
    private final Recorder client = new Recorder();
    private final Recorder accepted = new Recorder();

    private void connect() throws Exception {
        await(getRunningLoop().createServer(() -> accepted, "127.0.0.1", 9));
        await(getRunningLoop().createConnection(() -> client, "127.0.0.1", 9));
    }

    @Test
    @Tag("X2")
    void aCloseWaitsForASlowPeerAndSixtySecondsForAStalledOne(Logs logs) throws Exception {
        run(NetworkOptions.DEFAULT.withBufferSize(100), () -> {
            accepted.paused().on("data", () -> accepted.transport.pauseReading());
            connect();
            client.transport.write(new byte[10_000]);
            client.transport.close();
            for (int i = 0; i < 5; i++) {
                sleep(ofSeconds(50));
                accepted.transport.resumeReading();
            }
            sleep(ofSeconds(59));
            assertFalse(client.has("lost"));
            sleep(ofSeconds(3));
            assertInstanceOf(IOException.class, client.cause);
            logs.take("stallTimeout");
        });
    }

    @Test
    @Tag("A3")
    void closingALoopSaysWhatAStalledPeerNeverGot(Logs logs) throws Exception {
        try (VirtualLoop loop = new VirtualLoop(NetworkOptions.DEFAULT.withBufferSize(100))) {
            loop.runUntilComplete(() -> {
                accepted.paused();
                connect();
                client.transport.write(new byte[130]);
            });
        }
        assertInstanceOf(IOException.class, client.cause);
        logs.take("Discarded 30 unsent bytes");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("W8")
    void aRefusalThatBeatsTheFirstWriteIsStillRead(boolean pausesAtIt) throws Exception {
        Virtual.run(() -> {
            accepted.on("made", () -> {
                accepted.write("busy");
                accepted.transport.close();
                ((VirtualLoop) getRunningLoop()).reset(accepted.transport);
            });
            client.on("made", () -> client.write("request"));
            if (pausesAtIt) {
                client.on("data", () -> client.transport.pauseReading());
            }
            connect();
            assertInstanceOf(IOException.class, client.awaitLoss());
            assertEquals("busy", client.text());
        });
    }

    @Test
    @Tag("W8")
    void aFailedWriteEndsAConnectionThatStaysPaused() throws Exception {
        Virtual.run(() -> {
            client.paused();
            connect();
            accepted.write("never read");
            settle();
            ((VirtualLoop) getRunningLoop()).reset(accepted.transport);
            settle();
            client.write("request");
            assertInstanceOf(IOException.class, client.awaitLoss());
            client.assertEvents("made lost");
        });
    }
}
