package io.asyncio.internal.scheduler;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of the context variables in one context. Copies share an array until one of them changes. */
public final class Variables {
    private static final @Nullable Object[] NONE = {};
    private static final ThreadLocal<Variables> OFF_LOOP = ThreadLocal.withInitial(Variables::new);

    /** Key, value, key, value. Never changed in place. */
    private @Nullable Object[] pairs;

    public Variables() {
        this(NONE);
    }

    private Variables(@Nullable Object[] pairs) {
        this.pairs = pairs;
    }

    /** Those of the running task or callback, or else of the calling thread. */
    public static Variables current() {
        Scheduler scheduler = Scheduler.running();
        return scheduler == null ? OFF_LOOP.get() : scheduler.variables();
    }

    /** Makes {@code next} current, and returns what was. */
    public static Variables swap(Variables next) {
        Scheduler scheduler = Scheduler.running();
        if (scheduler != null) {
            return scheduler.swapVariables(next);
        }
        Variables previous = OFF_LOOP.get();
        OFF_LOOP.set(next);
        return previous;
    }

    public Variables copy() {
        return new Variables(pairs);
    }

    public boolean has(Object key) {
        return indexOf(key) < pairs.length;
    }

    public @Nullable Object get(Object key, @Nullable Object fallback) {
        int index = indexOf(key);
        return index < pairs.length ? pairs[index + 1] : fallback;
    }

    public void put(Object key, @Nullable Object value) {
        int index = indexOf(key);
        @Nullable Object[] changed = Arrays.copyOf(pairs, Math.max(pairs.length, index + 2));
        changed[index] = key;
        changed[index + 1] = value;
        pairs = changed;
    }

    public void remove(Object key) {
        int index = indexOf(key);
        if (index < pairs.length) {
            @Nullable Object[] changed = Arrays.copyOf(pairs, pairs.length - 2);
            System.arraycopy(pairs, index + 2, changed, index, changed.length - index);
            pairs = changed;
        }
    }

    private int indexOf(Object key) {
        int index = 0;
        while (index < pairs.length && pairs[index] != key) {
            index += 2;
        }
        return index;
    }
}
