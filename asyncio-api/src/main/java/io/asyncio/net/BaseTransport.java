package io.asyncio.net;

import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What stream and datagram transports share: flow control in both directions, and closing. */
public interface BaseTransport {
    /**
     * Stops delivering input, sends what is queued, and then calls {@code connectionLost(null)}. A peer that takes
     * nothing for the stall timeout is cut off. Closing again does nothing.
     */
    void close();

    /**
     * Tries one send, drops what is still queued, and calls {@code connectionLost(null)} soon. If anything was dropped,
     * the peer of a stream sees a cut.
     */
    void abort();

    /** Whether it is closing or closed, by whatever cause. */
    boolean isClosing();

    /** Delivers nothing more, not even the end of the stream, until {@link #resumeReading}. A flag, not a count. */
    void pauseReading();

    /** Delivers again, from a later pass of the loop. */
    void resumeReading();

    /** Whether it is neither paused nor closing. */
    boolean isReading();

    /** The bytes that were written and that the kernel has not taken. */
    long writeBufferSize();

    /** The marks for {@code pauseWriting} and {@code resumeWriting}. */
    WriteBufferLimits writeBufferLimits();

    /** Sets the marks. If the backlog is above the new high one, {@code pauseWriting} comes inside this call. */
    void setWriteBufferLimits(WriteBufferLimits limits);

    /** This end's address, also after the close. Null if it has none, as a pipe does not. */
    @Nullable
    SocketAddress localAddress();

    /** The peer's address, also after the close. Null if there is no one peer. */
    @Nullable
    SocketAddress remoteAddress();

    /** The underlying object of this type, such as Netty's {@code Channel}, or null if there is none. */
    <T> @Nullable T unwrap(Class<T> type);
}
