package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * Thrown where a cancelled task was suspended, and from a cancelled future. It is an {@code Error} so that
 * {@code catch (Exception e)} lets it through. Clean up in {@code finally}; if you catch it, throw it again.
 */
public final class CancelledError extends Error {
    /** One with no message. */
    public CancelledError() {}

    /** One with the message that was given to {@code cancel}. */
    public CancelledError(@Nullable String message) {
        super(message);
    }
}
