package io.asyncio.internal.backend;

import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What the stream and datagram wires share. A wire begins with reading off. */
public interface BaseWire {
    /** Names whom to tell. Called once, before the loop polls the wire. */
    void attach(WireEvents events);

    /** A request. Input may still come while reading is off, and the transport keeps it. */
    void setReading(boolean reading);

    /** Whether an end now would pass off a part as the whole, for a wire that others may close without a word. */
    default void setUnfinished(boolean unfinished) {}

    /** The bytes that the wire was given and the kernel has not taken. */
    long inFlight();

    /** The memory that what is in flight takes. */
    default long outputFootprint() {
        return inFlight();
    }

    /** The input that codecs have gathered and not passed on, as far as can be told. */
    default long inputFootprint() {
        return 0;
    }

    /** On the loop's thread, once no more input is wanted: frees what it can of that memory, ahead of the close. */
    default void shedInput() {}

    /** Rises with the input that goes into codecs, whether or not a message comes out. */
    default long hiddenInput() {
        return 0;
    }

    /** Rises when the kernel takes output, though {@link #inFlight} cannot show that within an encoded message. */
    default long hiddenProgress() {
        return 0;
    }

    /** Whether a host is shutting down beneath it, so that its end is no choice of the program's. */
    default boolean endsWithItsHost() {
        return false;
    }

    /** Tries to send what is in flight, though the kernel has not said that there is room. */
    default void retrySend() {}

    /**
     * Ends it. Repeats do nothing.
     *
     * @param peerIsSending whether input was left unread, a sign that more will come
     */
    void end(Ending how, boolean peerIsSending);

    default void abort() {
        end(Ending.ABORT, false);
    }

    @Nullable
    SocketAddress localAddress();

    @Nullable
    SocketAddress remoteAddress();

    default <T> @Nullable T unwrap(Class<T> type) {
        return null;
    }
}
