package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * Told that a future is done. It runs as a callback of the loop, so it cannot suspend.
 *
 * @param <T> the future's result
 */
@FunctionalInterface
public interface DoneCallback<T extends @Nullable Object> {
    /** What this throws goes to the loop's exception handler. */
    void onDone(Future<T> future) throws Exception;
}
