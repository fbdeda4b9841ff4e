package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.IoHandle;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.uring.IoUringIoEvent;
import io.netty.util.AttributeKey;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Once a peer has ended its output, the ring answers each poll for room with that news alone, and Netty before 4.2.22
 * waits for the rest of the answer for ever. So a timer tells it that there may be room. It loads on any Netty.
 */
public final class UringHalfClose {
    private static final AttributeKey<Boolean> WATCHED = AttributeKey.valueOf(UringHalfClose.class, "watched");
    private static final boolean NEEDED = !NettyVersion.isAtLeast42(22);
    private static final int LONGEST_PAUSE_MILLIS = 256;

    private final DuplexChannel channel;
    private int pauseMillis = 1;

    /** With {@link #sentOfHead}, where the output stood at the last look. */
    private @Nullable Object head;

    private long sentOfHead;

    private UringHalfClose(DuplexChannel channel) {
        this.channel = channel;
    }

    /** Call it, as often as you like, once the input of {@code channel} has ended. */
    public static void watch(Channel channel) {
        if (NEEDED
                && ChannelFacts.isUring(channel)
                && channel instanceof DuplexChannel socket
                && channel.attr(WATCHED).setIfAbsent(true) == null) {
            new UringHalfClose(socket).lookLater();
        }
    }

    private void lookLater() {
        channel.eventLoop().schedule(this::look, pauseMillis, TimeUnit.MILLISECONDS);
    }

    @SuppressWarnings("ReferenceEquality")
    private void look() {
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        if (queue == null || !channel.isActive() || !channel.isRegistered()) {
            return;
        }
        Object current = queue.current();
        long sent = current == null ? 0 : queue.currentProgress();
        pauseMillis = current != head || sent != sentOfHead ? 1 : Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
        head = current;
        sentOfHead = sent;
        lookLater();
        if (current != null) {
            Ring.announceRoom(channel);
        }
    }

    /** Apart, since only Netty 4.2 has these classes. */
    private static final class Ring {
        private static final int POLLOUT = 4;
        private static final byte IORING_OP_POLL_ADD = 6;

        @SuppressWarnings("deprecation") // The oldest 4.2 has no other constructor.
        static void announceRoom(Channel channel) {
            ((IoHandle) channel.unsafe()).handle(null, new IoUringIoEvent(POLLOUT, 0, IORING_OP_POLL_ADD, (short) 0));
        }
    }
}
