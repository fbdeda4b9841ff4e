package io.asyncio.net;

import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;

/** Listens on one address or more, and gives each client a protocol. */
public interface Server extends AutoCloseable {
    /** The addresses that it listens on; none once it is closed. */
    List<SocketAddress> addresses();

    /**
     * The port of its first address, also after the close: the way to learn what port 0 picked.
     *
     * @throws IllegalStateException if that is not an IP address
     */
    int port();

    /** Whether it is accepting connections. */
    boolean isServing();

    /** Begins to accept, if the options put that off. Does nothing if it has begun. */
    void startServing();

    /**
     * Begins to accept, and suspends for good. Cancelling the task closes the server and its clients. After a
     * {@link #close} from elsewhere, it waits for the clients to leave and throws {@code CancelledError}; after a
     * {@link #shutdown} it returns.
     */
    void serveForever();

    /**
     * Stops listening and frees the port. Accepted connections go on. It never suspends or throws. For a group's
     * server, called on another loop, the port is free a moment later. On a busy NIO loop it may be free only in the next
     * iteration, which is early enough for a new server of that loop.
     */
    @Override
    void close();

    /** Flushes and closes every accepted connection. Listening goes on. */
    void closeClients();

    /** Aborts every accepted connection. Listening goes on. */
    void abortClients();

    /** Suspends until it is closed and its last connection has ended. A cancellation changes nothing. */
    void waitClosed();

    /**
     * Closes it, suspends up to {@code grace} while its connections finish by themselves, then ends those that remain
     * and waits for that. Their reads throw. One with a busy handler is cut, and one with output is also reported.
     * Cancelling the task cuts the grace short.
     */
    void shutdown(Duration grace);
}
