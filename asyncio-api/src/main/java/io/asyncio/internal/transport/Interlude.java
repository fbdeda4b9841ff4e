package io.asyncio.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * Work that has a stream's wire to itself, once the earlier writes have gone: a TLS handshake, or a file. Meanwhile the
 * transport refuses writes, and gives a protocol no input. Its {@code toString} is the method that the user called.
 */
interface Interlude {
    /** Whether it has a use for an idle wire. */
    boolean isReady();

    /** On the loop's thread, with nothing in flight. */
    void proceed();

    /** The transport has stopped sending, and has let go of this. Returns whether its future tells of that. */
    boolean cutShort(@Nullable Throwable cause);

    /** Whether the peer has only a part of it, and must not take that for the whole. */
    default boolean isPartlySent() {
        return false;
    }

    /** Whether it is only output: input means the same meanwhile, and the end of the stream can follow it. */
    default boolean sharesWire() {
        return true;
    }
}
