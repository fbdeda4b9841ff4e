package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.socket.DuplexChannel;

/**
 * Keeps a Unix channel open at its peer's end of stream. On NIO and io_uring, Netty ignores ALLOW_HALF_CLOSURE there and
 * closes, unless the input is shut down already. It then tells of the end with a
 * {@code ChannelInputShutdownReadComplete} alone.
 */
public final class UnixHalfClose {
    private UnixHalfClose() {}

    public static boolean isNeededBy(Channel channel) {
        return channel instanceof DuplexChannel
                && channel.getClass().getSimpleName().endsWith("DomainSocketChannel");
    }

    /**
     * Call it between a read and Netty's answer to that: from the receive allocator or, on NIO, from
     * {@code channelReadComplete}.
     */
    @SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
    public static void afterRead(Channel channel) {
        if (channel.unsafe().recvBufAllocHandle().lastBytesRead() < 0
                && channel instanceof DuplexChannel socket
                && !socket.isInputShutdown()) {
            socket.shutdownInput();
        }
    }
}
