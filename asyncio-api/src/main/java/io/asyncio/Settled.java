package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * How one part of {@link Asyncio#gatherSettled} ended.
 *
 * @param result its result, or null if it has an exception
 * @param exception what it threw, a {@link CancelledError} if it was cancelled, or null if it has a result
 * @param <T> the result
 */
public record Settled<T extends @Nullable Object>(
        @Nullable T result, @Nullable Throwable exception) {
    /** Whether it gave a result. */
    public boolean isSuccess() {
        return exception == null;
    }
}
