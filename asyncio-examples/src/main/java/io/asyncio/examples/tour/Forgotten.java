package io.asyncio.examples.tour;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.time.Duration.ofMillis;

import io.asyncio.TaskOptions;
import java.io.IOException;

/** A failure that nobody retrieves is reported, at the latest when the loop closes. */
final class Forgotten {
    private Forgotten() {}

    static void run() {
        getRunningLoop()
                .setExceptionHandler(
                        (loop, report) -> System.out.println(report.message() + ": " + report.exception()));
        createTask(() -> save(), TaskOptions.named("backup"));
        sleep(ofMillis(20));
    }

    private static void save() throws IOException {
        throw new IOException("disk full");
    }
}
