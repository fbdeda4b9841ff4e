package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.net.Protocol;
import java.util.List;

/** The buffer of a stream, where input waits for a task after the transport has delivered it. */
public interface InputHolder {
    /** What the connection's handler is doing. */
    enum Handler {
        /** There is none, or it has ended. */
        NONE,
        AWAITS_INPUT,
        /** Anything else, so that its reply may be unfinished. */
        BUSY
    }

    /** Less than this is a part of what any connection takes, and cutting its holder would free nothing. */
    long LEAST_COUNTED = 2048;

    /** Takes {@code chunk} in place of {@code receiver}, or returns false: a protocol that wraps ours must see it. */
    default boolean acceptFor(Protocol receiver, Chunk chunk) {
        return false;
    }

    /** Rises as its input is consumed. */
    long consumed();

    /** Whether a task waits for more than it has. */
    boolean isStarved();

    /** Gives up what has not been consumed. */
    List<Arrival> takeUnread();

    /** Drops what has not been consumed, so that reads find {@code cause}, even if the end had come. */
    void dropUnread(Throwable cause);
}
