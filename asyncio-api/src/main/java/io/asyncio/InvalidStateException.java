package io.asyncio;

/** A future was asked for a result that it does not have yet, or was given a second one. */
public final class InvalidStateException extends IllegalStateException {
    InvalidStateException(String message) {
        super(message);
    }
}
