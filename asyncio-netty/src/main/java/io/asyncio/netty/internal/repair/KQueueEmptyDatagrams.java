package io.asyncio.netty.internal.repair;

import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DatagramChannel;
import io.netty.util.UncheckedBooleanSupplier;

/**
 * Lets a connected kqueue channel receive empty datagrams. Netty reads it like a stream, so an empty one counts as -1
 * and is dropped, while no datagram at all counts as 0. But it decides by the count that it gets back from here, and
 * delivers the buffer as it is.
 */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
public record KQueueEmptyDatagrams(DatagramChannel channel, RecvByteBufAllocator sizes)
        implements RecvByteBufAllocator {
    @Override
    public Handle newHandle() {
        return new Counter(channel, (ExtendedHandle) sizes.newHandle());
    }

    private static final class Counter extends DelegatingHandle implements ExtendedHandle {
        private final DatagramChannel channel;

        Counter(DatagramChannel channel, ExtendedHandle handle) {
            super(handle);
            this.channel = channel;
        }

        @Override
        public void lastBytesRead(int bytes) {
            // On an unconnected channel it is -1 that means no datagram.
            super.lastBytesRead(bytes < 0 && channel.isConnected() ? 1 : bytes);
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
            return ((ExtendedHandle) delegate()).continueReading(maybeMoreData);
        }
    }
}
