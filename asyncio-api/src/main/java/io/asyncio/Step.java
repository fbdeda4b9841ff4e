package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * A function that may suspend and throw.
 *
 * @param <T> its argument
 * @param <R> its value
 */
@FunctionalInterface
public interface Step<T extends @Nullable Object, R extends @Nullable Object> {
    /** Runs it in the calling task, which suspends whenever it does. */
    R apply(T argument) throws Exception;
}
