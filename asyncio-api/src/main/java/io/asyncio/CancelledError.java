package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * Thrown where a cancelled task was suspended, and from a cancelled future. It is an {@code Error} so that
 * {@code catch (Exception e)} lets it through. Clean up in {@code finally}; if you catch it, throw it again.
 * If a try-with-resources fails to close as it passes, that failure takes its place at the end of the timeout, the
 * task group or the task.
 */
public final class CancelledError extends Error {
    /** What the task's future had failed with already. It is suppressed here, but is no failure of clean-up. */
    @Nullable
    Throwable overtaken;

    /** One with no message. */
    public CancelledError() {}

    /** One with the message that was given to {@code cancel}. */
    public CancelledError(@Nullable String message) {
        super(message);
    }
}
