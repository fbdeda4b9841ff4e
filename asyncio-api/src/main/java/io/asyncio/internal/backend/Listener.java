package io.asyncio.internal.backend;

import java.io.IOException;
import java.net.SocketAddress;

/** A listening socket. */
public interface Listener {
    SocketAddress address();

    void setAccepting(boolean accepting);

    /** The address is free when this returns. */
    void close();

    /** Whom a listener tells. */
    interface Owner {
        void accepted(Accepted connection);

        void acceptFailed(Throwable cause);
    }

    /** A connection that belongs to no loop yet. Exactly one of its methods is called. */
    interface Accepted {
        /** Called on the loop of {@code network}, which is the listener's or another of its kind. */
        Wire open(Network network) throws IOException;

        /** Resets it. May be called from any thread. */
        void refuse();
    }
}
