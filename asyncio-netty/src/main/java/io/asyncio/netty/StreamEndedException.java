package io.asyncio.netty;

import io.asyncio.net.Transport;
import java.net.SocketException;

/** A {@link MessageStream} found its connection ended without a failure. It has a type so that it is not reported. */
final class StreamEndedException extends SocketException {
    final transient Transport transport;

    StreamEndedException(String message, Transport transport) {
        super(message);
        this.transport = transport;
    }
}
