package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Body} that gives no value.
 *
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface VoidBody<X extends Exception> {
    /** Runs it. */
    void run() throws X;

    /** The same code, as a body whose value is null. */
    default Body<@Nullable Void, X> asBody() {
        return () -> {
            run();
            return null;
        };
    }
}
