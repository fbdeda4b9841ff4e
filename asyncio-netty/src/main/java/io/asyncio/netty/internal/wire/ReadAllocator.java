package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Wire;
import io.asyncio.netty.internal.buffer.ShortReads;
import io.asyncio.netty.internal.repair.UnixHalfClose;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that a stream channel reads into. It follows the channel's usual allocator, except that it lends the loop's
 * spare buffers, and keeps one poll from reading too much. A channel keeps its first handle for good, so after
 * {@link #remove} the handle only passes calls on.
 */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
public final class ReadAllocator implements MaxMessagesRecvByteBufAllocator {
    private final WireKit kit;
    private final Channel channel;
    private final MaxMessagesRecvByteBufAllocator usual;
    private final boolean unix;
    private @Nullable Receiver served;
    private boolean removed;

    private ReadAllocator(WireKit kit, Channel channel, MaxMessagesRecvByteBufAllocator usual) {
        this.kit = kit;
        this.channel = channel;
        this.usual = usual;
        this.unix = UnixHalfClose.isNeededBy(channel);
    }

    /** Takes effect only before the channel's first read. Null if the channel has an allocator of a host's own make. */
    public static @Nullable ReadAllocator install(WireKit kit, Channel channel) {
        if (!(channel.config().getRecvByteBufAllocator() instanceof DefaultMaxMessagesRecvByteBufAllocator usual)
                || (usual.getClass() != AdaptiveRecvByteBufAllocator.class && !UnixHalfClose.isNeededBy(channel))) {
            return null;
        }
        ReadAllocator ours = new ReadAllocator(kit, channel, usual);
        channel.config().setRecvByteBufAllocator(ours);
        return ours;
    }

    /** From now on, input that {@code wire} will copy or decrypt at once is read into a spare buffer. */
    public void serve(ChannelWire wire) {
        if (usual.getClass() == AdaptiveRecvByteBufAllocator.class) {
            served = wire.receiver();
        }
    }

    public void remove() {
        removed = true;
        served = null;
        if (channel.config().getRecvByteBufAllocator() == this) {
            channel.config().setRecvByteBufAllocator(usual);
        }
    }

    @Override
    public int maxMessagesPerRead() {
        return usual.maxMessagesPerRead();
    }

    @Override
    public MaxMessagesRecvByteBufAllocator maxMessagesPerRead(int most) {
        usual.maxMessagesPerRead(most);
        return this;
    }

    @Override
    public Handle newHandle() {
        return new Lending((ExtendedHandle) usual.newHandle());
    }

    /** No {@code DelegatingHandle}: Netty wraps this in one, and their shared code would be compiled for neither. */
    private final class Lending implements ExtendedHandle {
        private final ExtendedHandle handle;
        /** Netty's own guess will not do: it swings up to 16 times the size of steady input. */
        private boolean lastWasShort;

        private boolean filled;

        Lending(ExtendedHandle handle) {
            this.handle = handle;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
            int most = removed ? Wire.MAX_CHUNK : kit.largestRead();
            if (most < Wire.MAX_CHUNK) {
                return allocator.ioBuffer(Math.min(guess(), most));
            }
            ByteBuf lent = served == null ? null : lendTo(served, allocator);
            return lent != null ? lent : handle.allocate(allocator);
        }

        private @Nullable ByteBuf lendTo(Receiver receiver, ByteBufAllocator allocator) {
            if (receiver.decryptsInput()) {
                return lastWasShort ? kit.spareForRecords.lend(allocator, ShortReads.CAPACITY) : null;
            }
            if (!receiver.copiesInput()) {
                return null;
            }
            ByteBuf spare = kit.spareForReads.lend(allocator, guess());
            return spare == null && lastWasShort ? receiver.expectShort(kit.shortReads.take(allocator)) : spare;
        }

        @Override
        public void lastBytesRead(int bytes) {
            handle.lastBytesRead(bytes);
            if (bytes > 0) {
                // What follows a full buffer is the tail of something longer.
                lastWasShort = bytes < ShortReads.CAPACITY && !filled;
                filled = bytes == handle.attemptedBytesRead();
            }
            if (!removed && bytes > 0) {
                kit.noteRead(bytes, channel.eventLoop());
            } else if (!removed && unix) {
                UnixHalfClose.afterRead(channel);
            }
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
            return handle.continueReading(maybeMoreData);
        }

        @Override
        public boolean continueReading() {
            return handle.continueReading();
        }

        @Override
        public int guess() {
            return handle.guess();
        }

        @Override
        public void reset(ChannelConfig config) {
            handle.reset(config);
        }

        @Override
        public void incMessagesRead(int count) {
            handle.incMessagesRead(count);
        }

        @Override
        public int lastBytesRead() {
            return handle.lastBytesRead();
        }

        @Override
        public void attemptedBytesRead(int bytes) {
            handle.attemptedBytesRead(bytes);
        }

        @Override
        public int attemptedBytesRead() {
            return handle.attemptedBytesRead();
        }

        @Override
        public void readComplete() {
            handle.readComplete();
        }
    }
}
