package io.asyncio;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Lets one method serve bodies with a value and without. */
final class Bodies {
    private Bodies() {}

    /** The same code, as a body whose value is null. */
    static <X extends Exception> Body<@Nullable Void, X> of(VoidBody<X> body) {
        requireNonNull(body, "body");
        return () -> {
            body.run();
            return null;
        };
    }
}
