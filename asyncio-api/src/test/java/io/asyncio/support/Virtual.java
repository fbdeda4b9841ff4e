package io.asyncio.support;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Runner;
import io.asyncio.testing.VirtualLoop;
import java.util.concurrent.TimeUnit;

/** Runs a test's body as the main task of a {@link VirtualLoop}. */
public final class Virtual {
    private Virtual() {}

    public static void run(Action main) throws Exception {
        try (Runner runner = new Runner(VirtualLoop::new)) {
            runner.run(main);
        }
    }

    /** The running loop's time, in milliseconds. */
    public static long millis() {
        return TimeUnit.NANOSECONDS.toMillis(Asyncio.getRunningLoop().time().nanos());
    }
}
