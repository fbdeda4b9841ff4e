package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Operation;

/** The operation that gives a wire. One that nobody takes is closed. */
public final class WireOpening<W extends BaseWire> extends Operation<W> {
    @Override
    public void resultDropped(W wire) {
        wire.abort();
    }
}
