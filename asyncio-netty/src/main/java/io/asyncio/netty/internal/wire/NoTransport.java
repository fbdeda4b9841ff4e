package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.WireEvents;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes the place of a transport that has ended, so that its lingering socket keeps none of it alive. */
enum NoTransport implements WireEvents {
    INSTANCE;

    @Override
    public void received(Arrival arrival, boolean inBatch) {
        arrival.discard();
    }

    @Override
    public void readComplete() {}

    @Override
    public void batchIsLong() {}

    @Override
    public void othersWrite() {}

    @Override
    public void inputEnded(@Nullable IOException flaw) {}

    @Override
    public void progressed() {}

    @Override
    public void sendFailed(Throwable cause) {}

    @Override
    public void wireEnded(@Nullable Throwable cause) {}

    @Override
    public boolean hasQueued() {
        return false;
    }
}
