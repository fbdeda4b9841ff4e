package io.asyncio;

/** A callback that is scheduled for a time. Cancelling it frees it at once. */
public sealed interface TimerHandle extends Handle permits Callbacks.Timed {
    /** When it is due. */
    LoopTime when();
}
