package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.netty.util.ReferenceCountUtil;

/** Output that is already a Netty message. */
public sealed interface NettyParcel extends Outbox.Parcel {
    Object message();

    @Override
    default void discard() {
        ReferenceCountUtil.release(message());
    }

    /** One whose size is known. */
    record Ready(Object message, long size) implements NettyParcel {}

    /** One that waits for the flush, and for encoders that are all Netty's own. Its size is what they should make of it. */
    record Unencoded(Object message, long size) implements NettyParcel {}
}
