package io.asyncio;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets one method serve bodies with a value and without. */
final class Bodies {
    private Bodies() {}

    /** Each as it is if it has a value, so that a future stays one. */
    static List<Awaitable<?>> ofAll(Iterable<? extends Action> bodies) {
        List<Awaitable<?>> all = new ArrayList<>();
        bodies.forEach(body -> all.add(body instanceof Awaitable<?> valued ? valued : of(body)::await));
        return all;
    }

    /** The same code, as a body whose value is null. */
    static <X extends Exception> Body<@Nullable Void, X> of(VoidBody<X> body) {
        requireNonNull(body, "body");
        return () -> {
            body.run();
            return null;
        };
    }
}
