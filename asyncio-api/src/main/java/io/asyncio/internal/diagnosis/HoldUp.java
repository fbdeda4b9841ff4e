package io.asyncio.internal.diagnosis;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Log;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A wait at the end of a run. If it lasts, the watchdog says for whom: the loop's own clock may be virtual. */
public final class HoldUp implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 3;
    private static final int MOST_NAMED = 5;
    private static final Set<HoldUp> OPEN = ConcurrentHashMap.newKeySet();

    private final long began = System.nanoTime();
    private final Object loop;
    private final Supplier<List<String>> culprits;
    private final String advice;

    /** {@code culprits} is called on the watchdog's thread. */
    public HoldUp(Object loop, Supplier<List<String>> culprits, String advice) {
        this.loop = loop;
        this.culprits = culprits;
        this.advice = advice;
        OPEN.add(this);
    }

    public static String describe(String who, StackTraceElement[] stack) {
        return who + Frames.firstOfUser(stack).map(frame -> " at " + frame).orElse("");
    }

    static void inspect(long now) {
        for (HoldUp each : List.copyOf(OPEN)) {
            if (now - each.began >= TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS) && OPEN.remove(each)) {
                each.log();
            }
        }
    }

    private void log() {
        List<String> all = culprits.get();
        if (!all.isEmpty()) {
            int named = Math.min(all.size(), MOST_NAMED);
            Log.warn(
                    "The end of the run of " + loop + " has waited " + PATIENCE_SECONDS + " s for "
                            + String.join(", ", all.subList(0, named))
                            + (named < all.size() ? " and " + (all.size() - named) + " more. " : ". ") + advice,
                    null);
        }
    }

    @Override
    public void close() {
        OPEN.remove(this);
    }
}
