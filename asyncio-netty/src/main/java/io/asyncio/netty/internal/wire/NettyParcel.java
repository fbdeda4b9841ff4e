package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.netty.util.ReferenceCountUtil;

/** Output that is already a Netty message. */
public record NettyParcel(Object message, long size) implements Outbox.Parcel {
    @Override
    public void discard() {
        ReferenceCountUtil.release(message);
    }
}
