package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Arrival;
import java.util.List;

/** The buffer of a stream, where input waits for a task after the transport has delivered it. */
public interface InputHolder {
    /** The memory that it takes. */
    long footprint();

    /** Rises as its input is consumed. */
    long consumed();

    /** Whether a task waits for more than it has. */
    boolean isStarved();

    /** Whether the connection has a handler that has not ended. */
    boolean isServed();

    /** Whether the connection's handler is doing anything but wait for input, so that its reply may be unfinished. */
    boolean isMidReply();

    /** Gives up what has not been consumed. */
    List<Arrival> takeUnread();

    /** Drops what has not been consumed, so that reads find {@code cause}, even if the end had come. */
    void dropUnread(Throwable cause);
}
