package io.asyncio.net;

import org.jspecify.annotations.Nullable;

/**
 * The callbacks that all protocols have. They run on the loop and cannot suspend. An exception from one is reported to
 * the loop's exception handler and cuts a stream's connection; a datagram endpoint stays open.
 */
public interface BaseProtocol {
    /**
     * The last callback, made exactly once, and never from inside a transport's method.
     *
     * @param cause what ended the connection, or null for an end of stream, or its own close, abort or reset
     */
    default void connectionLost(@Nullable Throwable cause) throws Exception {}

    /** Unsent output rose above the high mark. It comes from inside the write that did it. */
    default void pauseWriting() throws Exception {}

    /** Unsent output fell to the low mark after a {@link #pauseWriting}. */
    default void resumeWriting() throws Exception {}
}
