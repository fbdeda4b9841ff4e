package io.asyncio;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The done callbacks of a pending future, from the first removal on, so that no further one needs a search. */
final class CallbackIndex {
    private final Map<DoneCallback<?>, List<Waiter>> byCallback = new HashMap<>();

    CallbackIndex(@Nullable Waiter first) {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            if (waiter instanceof Callbacks.OnDone<?> registration) {
                add(registration);
            }
        }
    }

    void add(Callbacks.OnDone<?> registration) {
        byCallback
                .computeIfAbsent(registration.callback, absent -> new ArrayList<>(1))
                .add(registration);
    }

    List<Waiter> take(DoneCallback<?> callback) {
        return requireNonNullElse(byCallback.remove(callback), List.of());
    }
}
