package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofMillis;

import io.asyncio.Action;
import io.asyncio.LoopTime;
import java.util.Locale;

/** Waits in one task add up. Waits in several overlap. */
final class Overlap {
    private Overlap() {}

    static void run() throws Exception {
        time("one after another", () -> {
            fetch(100);
            fetch(200);
            fetch(300);
        });
        time("gathered", () -> await(gather(() -> fetch(100), () -> fetch(200), () -> fetch(300))));
    }

    private static int fetch(int millis) {
        sleep(ofMillis(millis));
        return millis;
    }

    private static void time(String name, Action work) throws Exception {
        LoopTime start = getRunningLoop().time();
        work.run();
        double seconds = getRunningLoop().time().since(start).toMillis() / 1000.0;
        System.out.printf(Locale.ROOT, "%s: %.1f s%n", name, seconds);
    }
}
