package io.asyncio.streams;

import java.net.SocketException;

/** A writer found its connection ended without a failure. It has a type so that a handler's is not reported. */
final class ConnectionClosedException extends SocketException {
    final transient StreamReaderProtocol connection;

    ConnectionClosedException(String message, StreamReaderProtocol connection) {
        super(message);
        this.connection = connection;
    }
}
