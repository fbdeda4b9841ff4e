package io.asyncio.internal.transport;

import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What the stream and datagram wires share. A wire begins with reading off. */
public interface BaseWire {
    /** A request. Input may still come while reading is off, and the transport keeps it. */
    void setReading(boolean reading);

    /** The bytes that the wire was given and the kernel has not taken. */
    long inFlight();

    /** Closes it now, dropping what is in flight. The peer of a stream sees an ordinary end. Repeats do nothing. */
    void abort();

    @Nullable
    SocketAddress localAddress();

    @Nullable
    SocketAddress remoteAddress();

    <T> @Nullable T unwrap(Class<T> type);
}
