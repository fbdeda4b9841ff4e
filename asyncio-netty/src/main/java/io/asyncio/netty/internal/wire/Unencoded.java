package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.netty.util.ReferenceCountUtil;

/**
 * A message that waits for the flush, and for encoders that are all Netty's own.
 *
 * @param message what they are to encode
 * @param size what they are expected to make of it
 */
public record Unencoded(Object message, long size) implements Outbox.Parcel {
    @Override
    public void discard() {
        ReferenceCountUtil.release(message);
    }
}
