package io.asyncio.netty;

import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.UncheckedBooleanSupplier;

/**
 * Keeps a Unix channel open at its peer's end of stream. On NIO and io_uring, Netty ignores ALLOW_HALF_CLOSURE there and
 * closes, unless the input is shut down already. Its allocator is the first to hear of the end, and so can see to that.
 * Netty then tells of it with a {@code ChannelInputShutdownReadComplete} alone.
 */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
record UnixHalfClose(RecvByteBufAllocator allocator, DuplexChannel channel) implements RecvByteBufAllocator {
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
            if (bytes < 0) {
                channel.shutdownInput();
            }
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
            return handle.continueReading(maybeMoreData);
        }
    }
}
