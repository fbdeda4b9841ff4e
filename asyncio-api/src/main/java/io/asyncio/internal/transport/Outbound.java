package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import java.util.Arrays;

/** The output of a stream that its wire has not been given yet, and then the end of the stream. */
final class Outbound extends Outbox {
    private enum State {
        OPEN,
        /** The end waits behind what is queued. */
        END_WAITING,
        ENDED
    }

    private final Wire wire;
    private State state = State.OPEN;

    Outbound(Wire wire, Outbox.Pool blocks) {
        super(blocks);
        this.wire = wire;
    }

    /** Where writes keep their boundaries, each is a parcel. */
    void write(byte[] data, int offset, int length) {
        if (wire.keepsBoundaries()) {
            add(new Frame(Arrays.copyOfRange(data, offset, offset + length)));
        } else {
            add(data, offset, length);
        }
    }

    void addEnd() {
        state = state == State.OPEN ? State.END_WAITING : state;
    }

    /** Whether the end has been asked for, sent or not. */
    boolean hasEnd() {
        return state != State.OPEN;
    }

    boolean isEndWaiting() {
        return state == State.END_WAITING;
    }

    /** An end that has not left yet never will. */
    void withdrawEnd() {
        state = hasEnd() ? State.ENDED : state;
    }

    /** On the loop's thread: gives the wire the next bytes or, after the last, the end of the stream. */
    void sendNext() {
        if (isEmpty()) {
            state = State.ENDED;
            wire.shutdownOutput();
        } else {
            wire.send(this);
        }
    }
}
