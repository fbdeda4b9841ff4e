package io.asyncio.internal.backend;

/** What becomes of a wire when its transport is over. */
public enum Ending {
    /** The peer gets all that was sent, and then an end. Nothing is in flight. */
    END,
    /** It closes now, with no last words. If what is in flight does not leave at once, this is a {@link #CUT}. */
    ABORT,
    /** The peer sees an error, so that it does not take a part for the whole. */
    CUT,
    /** It goes on without the transport. */
    LEAVE
}
