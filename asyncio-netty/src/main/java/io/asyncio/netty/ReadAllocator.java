package io.asyncio.netty;

import io.asyncio.internal.transport.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import java.util.function.BooleanSupplier;

/**
 * The buffers that a stream channel reads into. Unless told otherwise it reads once a pass, as asyncio does, so that a
 * pause takes hold at once.
 */
@SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
final class ReadAllocator extends AdaptiveRecvByteBufAllocator {
    private final SpareBuffer spare;
    private final BooleanSupplier inputIsCopied;

    /** {@code inputIsCopied} tells whether nobody will keep the next buffer, so that it may be the loop's spare. */
    ReadAllocator(SpareBuffer spare, BooleanSupplier inputIsCopied) {
        super(64, 2048, Wire.MAX_CHUNK);
        this.spare = spare;
        this.inputIsCopied = inputIsCopied;
        maxMessagesPerRead(1);
    }

    @Override
    public Handle newHandle() {
        return new Lending((ExtendedHandle) super.newHandle());
    }

    private final class Lending extends DelegatingHandle implements ExtendedHandle {
        private final ExtendedHandle handle;

        Lending(ExtendedHandle handle) {
            super(handle);
            this.handle = handle;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
            return inputIsCopied.getAsBoolean() ? spare.lend(allocator, guess()) : super.allocate(allocator);
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
            return handle.continueReading(maybeMoreData);
        }
    }
}
