package io.asyncio;

/** A scheduled callback. */
public sealed interface Handle permits TimerHandle, Callbacks.Soon {
    /**
     * Keeps the callback from running, if it has not run yet. A handle from {@code callSoonThreadsafe} may be cancelled
     * from any thread.
     */
    void cancel();

    /** Whether {@link #cancel} was called. */
    boolean isCancelled();

    /** The context that the callback runs in. */
    Context context();
}
