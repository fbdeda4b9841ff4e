package io.asyncio.netty;

import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.AttributeKey;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.TimeUnit;

/**
 * Netty's io_uring transport can miss a reset for good. If it comes together with data, as it does while reading is
 * off, Netty reads the data, finds the socket empty, and then waits for an event that it has had already.
 */
final class UringRepair {
    private static final AttributeKey<Boolean> CHECK_DUE = AttributeKey.valueOf(UringRepair.class, "checkDue");
    private static final long CHECK_DELAY_MILLIS = 100;

    private UringRepair() {}

    /** Reading was just turned on. Does nothing to another kind of channel. */
    static void readingResumed(Channel channel) {
        if (isAffected(channel)) {
            repeatEventIfReset(channel);
        }
    }

    /** A batch of input is over. Looks a little later, since a look after each batch would cost a system call. */
    static void inputArrived(Channel channel) {
        if (isAffected(channel) && channel.attr(CHECK_DUE).compareAndSet(null, true)) {
            Runnable check = () -> {
                channel.attr(CHECK_DUE).set(null);
                readingResumed(channel);
            };
            channel.eventLoop().schedule(check, CHECK_DELAY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private static boolean isAffected(Channel channel) {
        return channel instanceof UnixChannel
                && channel.getClass().getName().equals("io.netty.channel.uring.IoUringSocketChannel")
                && channel.isActive();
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
