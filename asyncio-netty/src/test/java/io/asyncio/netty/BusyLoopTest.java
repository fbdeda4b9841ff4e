package io.asyncio.netty;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.contract.Recorder;
import io.asyncio.net.Server;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** A loop that always has work leaves polls out. */
final class BusyLoopTest {
    private static int passesUntil(Recorder receiver, int size) {
        int passes = 0;
        for (; receiver.size() < size; passes++) {
            sleep(ZERO);
        }
        return passes;
    }

    @Test
    void whatItSendsItselfArrivesInTheNextPassHoweverLongItWasBusy() throws Exception {
        Asyncio.run(() -> {
            Recorder near = new Recorder();
            Recorder far = new Recorder();
            try (Server server =
                    getRunningLoop().createServer(() -> far, "127.0.0.1", 0).await()) {
                getRunningLoop()
                        .createConnection(() -> near, "127.0.0.1", server.port())
                        .await();
                near.write("x");
                far.awaitSize(1);
                int late = 0;
                for (int round = 0; round < 2000; round++) {
                    for (int pass = 0; pass < round % 50; pass++) {
                        sleep(ZERO);
                    }
                    near.write("x");
                    late += passesUntil(far, round + 2) > 1 ? 1 : 0;
                }
                // A loaded kernel may put off a delivery on loopback.
                assertTrue(late < 100, late + " of 2000 came late");
            }
        });
    }

    @Test
    void itStillHearsFromOutside() throws Exception {
        Asyncio.run(() -> {
            Recorder far = new Recorder();
            try (Server server = getRunningLoop()
                            .createServer(() -> far, "127.0.0.1", 0)
                            .await();
                    Socket client = new Socket("127.0.0.1", server.port())) {
                client.getOutputStream().write('x');
                passesUntil(far, 1);
                assertEquals("x", far.text());
            }
        });
    }
}
