package io.asyncio.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;

/** Tests of real I/O that needs no {@code Network}. They run on a virtual loop, and a subclass runs them on another. */
public abstract class OnAnyLoop {
    protected void run(Action main) throws Exception {
        Virtual.run(main);
    }

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    public static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    public static byte[] noise(int length) {
        byte[] noise = new byte[length];
        new Random(length).nextBytes(noise);
        return noise;
    }

    /** Suspends until the condition holds. */
    public static void until(BooleanSupplier condition) throws TimeoutException {
        Asyncio.withTimeout(Duration.ofSeconds(30), () -> {
            while (!condition.getAsBoolean()) {
                letRealTimePass(2);
            }
        });
    }

    /** Gives what must not happen a chance to, on any clock. */
    public static void letRealTimePass(int millis) {
        Asyncio.getRunningLoop()
                .runInExecutor(null, () -> {
                    Thread.sleep(millis);
                    return null;
                })
                .join();
    }

    public static <X extends Throwable> X assertFails(Class<X> type, String message, Executable call) {
        X failure = Assertions.assertThrows(type, call);
        assertTrue(String.valueOf(failure.getMessage()).contains(message), failure.toString());
        return failure;
    }
}
