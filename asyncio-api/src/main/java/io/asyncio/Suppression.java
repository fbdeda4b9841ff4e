package io.asyncio;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Has the failure that is thrown carry those that came with it. */
final class Suppression {
    /** A failed future throws the same exception to every waiter, for as long as it is kept. */
    private static final int FULL = 256;

    private Suppression() {}

    /** Attaches each of {@code others} once. Returns those left out, as {@code thrown} is full or can carry none. */
    static List<Throwable> attach(Throwable thrown, List<Throwable> others) {
        if (others.isEmpty()) {
            return others;
        }
        Throwable[] carried = thrown.getSuppressed();
        Set<Throwable> known = Collections.newSetFromMap(new IdentityHashMap<>());
        known.add(thrown);
        Collections.addAll(known, carried);
        List<Throwable> fresh = others.stream().filter(known::add).toList();
        if (carried.length >= FULL) {
            return fresh;
        }
        fresh.forEach(thrown::addSuppressed);
        return carried.length == 0 && thrown.getSuppressed().length == 0 ? fresh : List.of();
    }

    /** As {@link #attach}, and reports those left out. */
    static void attachOrReport(Throwable thrown, List<Throwable> others) {
        for (Throwable other : attach(thrown, others)) {
            String message = "This failure came with " + thrown + ", which has no room to carry it";
            Scheduler scheduler = Scheduler.running();
            if (scheduler != null) {
                scheduler.report(message, other);
            } else {
                Log.error(message, other);
            }
        }
    }
}
