package io.asyncio.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
                hearFromAnotherThread();
            }
        });
    }

    /** Suspends until no thread's name begins with {@code prefix}, and the loop has had what they sent it. */
    public static void untilThreadsEnd(String prefix) throws TimeoutException {
        until(() -> stacksOf(prefix).findAny().isEmpty());
        hearFromAnotherThread();
    }

    /** Suspends until a thread whose name begins with {@code prefix} is inside {@code method}. */
    public static void untilInCall(String prefix, String method) throws TimeoutException {
        until(() -> stacksOf(prefix)
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getMethodName().equals(method)));
        hearFromAnotherThread();
    }

    private static Stream<StackTraceElement[]> stacksOf(String prefix) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith(prefix))
                .map(Map.Entry::getValue);
    }

    /** The answer queues behind whatever other threads have handed to the loop. It takes real time, on any clock. */
    public static void hearFromAnotherThread() {
        Asyncio.getRunningLoop()
                .runInExecutor(null, () -> {
                    Thread.sleep(2);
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
