package io.asyncio.netty.internal.kernel;

import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.socket.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Whether a close of a TCP socket, whoever makes it, is an end or a reset. */
public final class CloseMode {
    private final Channel channel;
    private boolean guards;

    /** The channel's own SO_LINGER, while ours is in its place. */
    private @Nullable Integer usualLinger;

    public CloseMode(Channel channel, boolean onHostsLoop) {
        this.channel = channel;
        this.guards = onHostsLoop;
    }

    /** A host that shuts down closes its channels past every handler, which must not make an end of half a reply. */
    public void guard(boolean unfinished) {
        if (guards) {
            setReset(unfinished);
        }
    }

    public void setReset(boolean reset) {
        if (reset == (usualLinger != null) || !(channel instanceof SocketChannel tcp)) {
            return;
        }
        try {
            int next = usualLinger != null ? usualLinger : 0;
            usualLinger = reset ? tcp.config().getSoLinger() : null;
            tcp.config().setSoLinger(next);
        } catch (ChannelException closedAlready) {
            // Then there is nothing left to reset.
        }
    }

    /** From now on, how the socket closes is someone else's to say. */
    public void leave() {
        guards = false;
        setReset(false);
    }
}
