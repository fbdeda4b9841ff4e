package io.asyncio.streams;

import java.io.IOException;

/** A read would have gone past its limit. */
public final class LimitOverrunException extends IOException {
    private final int consumed;

    /** One whose {@link #consumed} is {@code consumed}. */
    public LimitOverrunException(String message, int consumed) {
        super(message);
        this.consumed = consumed;
    }

    /** How many bytes were looked at and hold no separator. */
    public int consumed() {
        return consumed;
    }
}
