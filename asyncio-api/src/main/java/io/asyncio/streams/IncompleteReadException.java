package io.asyncio.streams;

import java.io.EOFException;
import java.util.OptionalInt;

/** The stream ended before a read had what it asked for. */
public final class IncompleteReadException extends EOFException {
    private final byte[] partial;
    private final int expected;

    /** {@code expected} is negative if the read wanted a separator. */
    IncompleteReadException(byte[] partial, int expected) {
        super("The stream ended after " + partial.length
                + (expected < 0 ? " bytes, before the separator" : " of " + expected + " bytes"));
        this.partial = partial;
        this.expected = expected;
    }

    /** The bytes that were left, which the reader no longer has. */
    public byte[] partial() {
        return partial;
    }

    /** How many bytes were asked for; empty if the read wanted a separator. */
    public OptionalInt expected() {
        return expected < 0 ? OptionalInt.empty() : OptionalInt.of(expected);
    }
}
