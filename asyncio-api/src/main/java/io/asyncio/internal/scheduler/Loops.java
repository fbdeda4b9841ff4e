package io.asyncio.internal.scheduler;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one list of open loops. It holds them weakly. Thread-safe. */
public final class Loops {
    private static final List<WeakReference<Scheduler>> OPEN = new CopyOnWriteArrayList<>();

    private Loops() {}

    public static List<Scheduler> open() {
        OPEN.removeIf(entry -> entry.refersTo(null));
        return OPEN.stream().map(WeakReference::get).filter(Objects::nonNull).toList();
    }

    public static int count() {
        return OPEN.size();
    }

    public static @Nullable Scheduler find(Predicate<Scheduler> wanted) {
        for (WeakReference<Scheduler> entry : OPEN) {
            Scheduler scheduler = entry.get();
            if (scheduler != null && wanted.test(scheduler)) {
                return scheduler;
            }
        }
        return null;
    }

    static void add(Scheduler scheduler) {
        OPEN.add(new WeakReference<>(scheduler));
    }

    static void remove(Scheduler scheduler) {
        OPEN.removeIf(entry -> entry.refersTo(scheduler));
    }
}
