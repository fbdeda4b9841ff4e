package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.asyncio.netty.internal.buffer.SharedOutput;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/** Output that is already a Netty message. */
public sealed interface NettyParcel extends Outbox.Parcel {
    /** One whose size is known. */
    record Ready(ByteBuf message, long size, @Nullable SharedOutput claim) implements NettyParcel {
        public Ready(ByteBuf message) {
            this(message, message.readableBytes(), SharedOutput.claim(message));
        }

        @Override
        public void discard() {
            endClaim();
            message.release();
        }

        void endClaim() {
            if (claim != null) {
                claim.run();
            }
        }
    }

    /** One that waits for the flush, and for encoders that are all Netty's own. Its size is what they should make of it. */
    record Unencoded(Object message, long size) implements NettyParcel {
        @Override
        public void discard() {
            ReferenceCountUtil.release(message);
        }
    }
}
