package io.asyncio.internal.transport;

import io.asyncio.internal.backend.BlockPool;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;

/** The output of a stream that its wire has not been given yet, and then the end of the stream. */
final class Outbound extends Outbox {
    private final Wire wire;
    private End end = End.NONE;

    Outbound(Wire wire, BlockPool blocks) {
        super(blocks);
        this.wire = wire;
    }

    void addEnd() {
        end = end.added();
    }

    /** Whether the end has been asked for, sent or not. */
    boolean hasEnd() {
        return end != End.NONE;
    }

    boolean isEndWaiting() {
        return end == End.WAITING;
    }

    /** An end that has not left yet never will. */
    void withdrawEnd() {
        end = hasEnd() ? End.PASSED : end;
    }

    /** On the loop's thread: gives the wire the next bytes or, after the last, the end of the stream. */
    void sendNext() {
        if (isEmpty()) {
            end = End.PASSED;
            wire.shutdownOutput();
        } else {
            wire.send(this);
        }
    }
}
