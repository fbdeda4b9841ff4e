package io.asyncio.netty;

import io.netty.channel.Channel;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.UncheckedBooleanSupplier;

/**
 * Keeps a Unix channel open at its peer's end of stream. On NIO and io_uring, Netty ignores ALLOW_HALF_CLOSURE there and
 * closes, unless the input is shut down already. Its allocator is the first to hear of the end, and so can see to that.
 * Netty then tells of it with a {@code ChannelInputShutdownReadComplete} alone.
 */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
record UnixHalfClose(MaxMessagesRecvByteBufAllocator allocator, DuplexChannel channel)
        implements MaxMessagesRecvByteBufAllocator {
    /** Does nothing to another kind of channel, and takes effect only before the first read. */
    static void install(Channel channel) {
        if (channel instanceof DuplexChannel duplex
                && channel.getClass().getSimpleName().endsWith("DomainSocketChannel")
                && channel.config().getRecvByteBufAllocator() instanceof DefaultMaxMessagesRecvByteBufAllocator usual) {
            channel.config().setRecvByteBufAllocator(new UnixHalfClose(usual, duplex));
        }
    }

    static void remove(Channel channel) {
        if (channel.config().getRecvByteBufAllocator() instanceof UnixHalfClose installed) {
            channel.config().setRecvByteBufAllocator(installed.allocator);
        }
    }

    @Override
    public int maxMessagesPerRead() {
        return allocator.maxMessagesPerRead();
    }

    @Override
    public MaxMessagesRecvByteBufAllocator maxMessagesPerRead(int most) {
        allocator.maxMessagesPerRead(most);
        return this;
    }

    @Override
    public Handle newHandle() {
        return new Watcher((ExtendedHandle) allocator.newHandle(), channel);
    }

    private static final class Watcher extends DelegatingHandle implements ExtendedHandle {
        private final ExtendedHandle handle;
        private final DuplexChannel channel;

        Watcher(ExtendedHandle handle, DuplexChannel channel) {
            super(handle);
            this.handle = handle;
            this.channel = channel;
        }

        @Override
        public void lastBytesRead(int bytes) {
            super.lastBytesRead(bytes);
            // The channel keeps this handle even after a removal.
            if (bytes < 0 && channel.config().getRecvByteBufAllocator() instanceof UnixHalfClose) {
                channel.shutdownInput();
            }
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
            return handle.continueReading(maybeMoreData);
        }
    }
}
