package io.asyncio.netty;

import io.asyncio.internal.transport.Outbox;
import io.netty.util.ReferenceCountUtil;

/** Output that is already a Netty message. */
record NettyParcel(Object message, long size) implements Outbox.Parcel {
    @Override
    public void discard() {
        ReferenceCountUtil.release(message);
    }
}
