package io.asyncio.netty.internal.socket;

import io.asyncio.internal.backend.Listener;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;

/** A listener on a Unix socket, with the file that goes when it does. */
record UnixListener(Listener listener, UnixDomainSocketAddress path, SocketFile file) implements Listener {
    @Override
    public SocketAddress address() {
        return path;
    }

    @Override
    public void setAccepting(boolean accepting) {
        listener.setAccepting(accepting);
    }

    @Override
    public void close() {
        file.removeIfOurs();
        listener.close();
    }
}
