package io.asyncio.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.ambient.Ambient;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values of the context variables in one context, by their serials. Copies share all that neither has changed. */
public final class Variables {
    private static final int BITS = 3;
    private static final int MASK = (1 << BITS) - 1;

    /** Empty until a variable is set: a value here would keep this library's classes loaded as long as the thread lives. */
    private static final ThreadLocal<@Nullable Variables> OFF_LOOP = new ThreadLocal<>();

    /** A trie that is never changed in place. Each level parts the serials by their next {@link #BITS} bits. */
    private sealed interface Node {}

    private record Leaf(long serial, @Nullable Object value) implements Node {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Branch(@Nullable Node[] children) implements Node {}

    private @Nullable Node root;
    private @Nullable Ambient ambient;

    public Variables() {}

    /** Those of the running task or callback, or else of the calling thread, to be read. */
    public static Variables current() {
        Scheduler scheduler = Scheduler.running();
        Variables found = scheduler == null ? OFF_LOOP.get() : scheduler.variables();
        return found != null ? found : new Variables();
    }

    /** As {@link #current}, to be changed. */
    public static Variables currentToChange() {
        Variables current = current();
        swap(Scheduler.running(), current);
        return current;
    }

    /** Makes {@code next} current, and returns what was. Null is for a thread that has none, or no loop. */
    public static @Nullable Variables swap(@Nullable Scheduler scheduler, @Nullable Variables next) {
        if (scheduler != null) {
            return scheduler.swapVariables(requireNonNull(next));
        }
        Variables previous = OFF_LOOP.get();
        OFF_LOOP.set(next);
        return previous;
    }

    public Variables copy() {
        Variables copy = new Variables();
        copy.root = root;
        copy.ambient = ambient;
        return copy;
    }

    /** A copy for work that the calling thread schedules, which also takes what other libraries keep on that thread. */
    public Variables capture() {
        Variables copy = copy();
        copy.captureAmbient();
        return copy;
    }

    public void captureAmbient() {
        ambient = Ambient.capture();
    }

    /** Makes what {@link #capture} took from its thread current on this one. With none, the thread's own stands in. */
    public Ambient.Scope restoreAmbient() {
        return Ambient.restore(ambient != null ? ambient : Ambient.capture());
    }

    public @Nullable Object get(long serial, @Nullable Object fallback) {
        Node node = root;
        for (int shift = 0; node instanceof Branch branch; shift += BITS) {
            node = branch.children[digit(serial, shift)];
        }
        return node instanceof Leaf leaf && leaf.serial == serial ? leaf.value : fallback;
    }

    public void put(long serial, @Nullable Object value) {
        root = replace(root, 0, serial, new Leaf(serial, value));
    }

    public void remove(long serial) {
        root = replace(root, 0, serial, null);
    }

    private static @Nullable Node replace(@Nullable Node node, int shift, long serial, @Nullable Leaf with) {
        if (node == null || (node instanceof Leaf leaf && leaf.serial == serial)) {
            return with;
        }
        @Nullable Node[] children = node instanceof Branch branch ? branch.children.clone() : new Node[MASK + 1];
        if (node instanceof Leaf other) {
            children[digit(other.serial, shift)] = other;
        }
        int index = digit(serial, shift);
        children[index] = replace(children[index], shift + BITS, serial, with);
        return with == null && Arrays.stream(children).allMatch(Objects::isNull) ? null : new Branch(children);
    }

    private static int digit(long serial, int shift) {
        return (int) (serial >>> shift) & MASK;
    }
}
