package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Netty's io_uring transport can miss a reset for good. If it comes together with data, as it does while reading is
 * off, Netty reads the data, finds the socket empty, and then waits for an event that it has had already.
 */
public final class UringRepair {
    private static final long CHECK_DELAY_MILLIS = 100;

    private final Channel channel;
    private boolean checkDue;

    private UringRepair(Channel channel) {
        this.channel = channel;
    }

    /** Null for a kind of channel that needs no repair. */
    public static @Nullable UringRepair of(Channel channel) {
        boolean affected = channel.getClass().getName().equals("io.netty.channel.uring.IoUringSocketChannel");
        return affected ? new UringRepair(channel) : null;
    }

    /** Reading was just turned on. */
    public void readingResumed() {
        if (channel.isActive()) {
            repeatEventIfReset(channel);
        }
    }

    /** A batch of input is over. Looks a little later, since a look after each batch would cost a system call. */
    public void inputArrived() {
        if (!checkDue && channel.isActive()) {
            checkDue = true;
            Runnable check = () -> {
                checkDue = false;
                readingResumed();
            };
            channel.eventLoop().schedule(check, CHECK_DELAY_MILLIS, TimeUnit.MILLISECONDS);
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
