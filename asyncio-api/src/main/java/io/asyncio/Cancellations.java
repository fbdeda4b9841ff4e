package io.asyncio;

import io.asyncio.internal.diagnosis.Traces;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Finds the failures of clean-up that ride on a cancellation. In Python they take its place. Java's try-with-resources
 * only adds them as suppressed, and whoever swallows the cancellation would drop them.
 */
final class Cancellations {
    private Cancellations() {}

    static boolean isOne(Throwable thrown) {
        return thrown instanceof CancelledError || thrown instanceof LoopClosedError;
    }

    /** {@code thrown}, unless it is a cancellation during which a {@code close()} failed: then that failure. */
    static Throwable orItsCleanUpFailure(Throwable thrown) {
        if (!isOne(thrown) || thrown.getSuppressed().length == 0) {
            return thrown;
        }
        List<Throwable> failures = new ArrayList<>();
        collect(thrown, failures, Collections.newSetFromMap(new IdentityHashMap<>()));
        if (failures.isEmpty()) {
            return thrown;
        }
        Throwable first = failures.get(0);
        Suppression.attachOrReport(first, failures);
        Traces.note(first, "in the clean-up after a cancellation", thrown);
        return first;
    }

    @SuppressWarnings("ReferenceEquality")
    private static void collect(Throwable cancellation, List<Throwable> failures, Set<Throwable> seen) {
        for (Throwable each : Traces.suppressedIn(cancellation)) {
            if (cancellation instanceof CancelledError error && each == error.overtaken) {
                continue;
            }
            if (!isOne(each)) {
                failures.add(each);
            } else if (seen.add(each)) {
                collect(each, failures, seen);
            }
        }
    }
}
