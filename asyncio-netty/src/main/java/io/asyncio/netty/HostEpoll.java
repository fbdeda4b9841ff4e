package io.asyncio.netty;

import io.netty.channel.Channel;
import java.net.SocketException;

/** Keeps the bug that {@link EpollRepair} describes from a channel on a host's loop. It loads on any Netty. */
final class HostEpoll {
    private HostEpoll() {}

    /** The bug has struck, on a channel that could not be repaired. */
    static final class BugException extends SocketException {
        BugException(Throwable cause) {
            super(
                    "Netty's epoll transport, from 4.2.13 on, cannot wait to write once the peer has half closed (a bug"
                            + " from netty/netty#16689). Let asyncio repair that with --add-opens"
                            + " io.netty.transport.classes.epoll/io.netty.channel.epoll=io.asyncio.netty, or use NIO or io_uring");
            initCause(cause);
        }
    }

    /** On its loop. Does nothing to another kind of channel. */
    static void repair(Channel registered) {
        if (NettyVersion.HAS_IO_HANDLERS && registered.getClass().getName().startsWith("io.netty.channel.epoll.")) {
            EpollRepair.repair(registered);
        }
    }
}
