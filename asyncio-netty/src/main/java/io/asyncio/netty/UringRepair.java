package io.asyncio.netty;

import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;

/**
 * Netty's io_uring transport can miss a reset for good. If data and the reset both come while reading is off, it reads
 * the data, finds the socket empty, and after the resume waits for an event that it has had already.
 */
final class UringRepair {
    private UringRepair() {}

    /** Reading was just turned on. Does nothing to another kind of channel. */
    static void readingResumed(Channel channel) {
        if (channel.getClass().getName().equals("io.netty.channel.uring.IoUringSocketChannel") && channel.isActive()) {
            repeatEventIfReset(channel);
        }
    }

    private static void repeatEventIfReset(Channel channel) {
        Socket socket = new Socket(((UnixChannel) channel).fd().intValue());
        if (socket.remoteAddress() == null) {
            try {
                socket.shutdown(true, false);
            } catch (IOException | NotYetConnectedException expected) {
                // Linux refuses, but wakes those who wait. The unread data and the error stay for them.
            }
        }
    }
}
