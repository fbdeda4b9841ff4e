package io.asyncio.internal.transport;

/** Where a transport is in its life. */
enum Phase {
    /** It has a wire, and perhaps a TLS handshake, but no protocol yet. It keeps input. */
    OPENING,
    /** It delivers input and takes output. */
    OPEN,
    /** After {@code close()}: it drops input, and still takes and flushes output. */
    CLOSING,
    /** After a failed send: it drops output, and still delivers the input that came before the failure. */
    FAILING,
    /** How it ends is noted. In the next pass the wire is told, and then the protocol. */
    ENDED,
    /** {@code connectionLost} has been called. */
    LOST;

    /** The one table of transitions. */
    Phase moveTo(Phase next) {
        boolean allowed = switch (this) {
            case OPENING -> next == OPEN || next == ENDED;
            case OPEN -> next == CLOSING || next == FAILING || next == ENDED;
            case CLOSING, FAILING -> next == ENDED;
            case ENDED -> next == LOST;
            case LOST -> false;
        };
        if (!allowed) {
            throw new AssertionError("A transport cannot go from " + this + " to " + next);
        }
        return next;
    }

    boolean takesInput() {
        return this == OPEN || this == OPENING || this == FAILING;
    }

    boolean takesOutput() {
        return this == OPEN || this == CLOSING;
    }

    boolean isOver() {
        return this == ENDED || this == LOST;
    }
}
