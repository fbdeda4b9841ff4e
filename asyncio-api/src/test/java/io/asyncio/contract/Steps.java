package io.asyncio.contract;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.asyncio.Action;
import io.asyncio.ErrorReport;
import io.asyncio.Future;
import io.asyncio.LoopTime;
import io.asyncio.net.DatagramOptions;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.Streams;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Small steps of a test's task, which work on a real clock and on a virtual one. */
public final class Steps {
    /** The longest chain of sends that answer each other: a connect, a TLS handshake, and then a request and a reply. */
    private static final int MOST_HOPS = 8;

    private Steps() {}

    /** Suspends until {@code condition} holds. {@code subject} is shown if it never does. */
    public static void until(BooleanSupplier condition, Object subject) {
        LoopTime deadline = getRunningLoop().time().plus(Duration.ofSeconds(20));
        while (!condition.getAsBoolean()) {
            if (deadline.isBefore(getRunningLoop().time())) {
                throw new AssertionError("Gave up waiting, with " + subject);
            }
            sleep(Duration.ofMillis(1));
        }
    }

    /**
     * Suspends until the loop has dealt with all that was sent so far, so that what must not happen would have.
     *
     * <p>A virtual clock moves only once nothing else can. On real sockets a marker is sent behind the rest: loopback
     * keeps their order, so the poll that finds the marker finds the rest too, however slow the machine is.
     */
    public static void settle() {
        if (getRunningLoop() instanceof VirtualLoop) {
            sleep(Duration.ofMillis(6));
            return;
        }
        try (DatagramStream self = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0))) {
            for (int hop = 0; hop < MOST_HOPS; hop++) {
                self.send(new byte[1], self.localAddress());
                assertNotNull(self.receive());
            }
        } catch (IOException failure) {
            throw new AssertionError("The marker did not come back", failure);
        }
    }

    /** Suspends until {@code progress} has come to rest, and returns where. */
    public static long onceStill(LongSupplier progress) {
        long seen;
        do {
            seen = progress.getAsLong();
            settle();
        } while (seen != progress.getAsLong());
        return seen;
    }

    /** Runs {@code action} as a callback, and suspends until it has. */
    public static void inCallback(Action action) throws Exception {
        Future<Void> done = getRunningLoop().createFuture();
        getRunningLoop().callSoon(() -> {
            try {
                action.run();
                done.setResult(null);
            } catch (Throwable failure) {
                done.setException(failure);
            }
        });
        done.await();
    }

    /** From now on, the running loop's reports go to the list instead of the log. */
    public static List<ErrorReport> catchReports() {
        List<ErrorReport> reports = new ArrayList<>();
        getRunningLoop().setExceptionHandler((loop, report) -> reports.add(report));
        return reports;
    }

    public static List<Throwable> exceptionsOf(List<ErrorReport> reports) {
        return reports.stream().map(ErrorReport::exception).toList();
    }

    /** Bytes in which any loss, repeat or swap shows. */
    public static byte[] pattern(int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(size).nextBytes(bytes);
        return bytes;
    }

    /** Plays {@code count} seeds, going round {@code kinds}, and names the one that fails. */
    public static <K> void forSeeds(int count, K[] kinds, Script<K> script) {
        for (int seed = 0; seed < count; seed++) {
            K kind = kinds[seed % kinds.length];
            try {
                script.play(kind, new SplittableRandom(seed));
            } catch (Exception | AssertionError failure) {
                throw new AssertionError("Seed " + seed + ", " + kind + ": " + failure, failure);
            }
        }
    }

    public interface Script<K> {
        void play(K kind, SplittableRandom random) throws Exception;
    }

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    public static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
