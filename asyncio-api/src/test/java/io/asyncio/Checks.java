package io.asyncio;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** What the tests of the loop and its tasks share. */
public final class Checks {
    private Checks() {}

    public static <X extends Throwable> X assertFails(Class<X> type, Executable call, String... messageParts) {
        X failure = assertThrows(type, call);
        assertContains(failure.getMessage(), messageParts);
        return failure;
    }

    public static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(String.valueOf(text).contains(part), () -> "No '" + part + "' in: " + text);
        }
    }

    /** Collects what reaches the loop's exception handler. */
    public static List<ErrorReport> reportsOf(EventLoop loop) {
        List<ErrorReport> reports = new ArrayList<>();
        loop.setExceptionHandler((unused, report) -> reports.add(report));
        return reports;
    }

    /** Suspends until the task is cancelled. */
    public static void hang() {
        Asyncio.getRunningLoop().createFuture().join();
    }

    public static Action throwing(Exception failure) {
        return () -> {
            throw failure;
        };
    }
}
