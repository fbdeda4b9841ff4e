package io.asyncio;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

final class WakeUpTest {
    /** The second of a pair often arrives as the loop takes the first, so that its wake-up comes after it has run. */
    @Test
    void aLateWakeUpDoesNotSwallowTheNext() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Semaphore ran = new Semaphore(0);
            // Also ends the wait of a loop that missed its wake-up, so that the test can fail.
            loop.callLater(Duration.ofSeconds(30), () -> {});
            toThread(() -> {
                for (int round = 0; round < 20_000; round++) {
                    loop.execute(ran::release);
                    for (int spin = round % 500; spin > 0; spin--) {
                        Thread.onSpinWait();
                    }
                    loop.execute(ran::release);
                    assertTrue(ran.tryAcquire(2, 20, SECONDS), "The loop slept through round " + round);
                }
            });
        });
    }
}
