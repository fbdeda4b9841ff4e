package io.asyncio.sync;

/** An {@link AsyncQueue} was shut down: it takes no more items, and has none left to give. */
public final class QueueShutDownException extends IllegalStateException {
    QueueShutDownException() {
        super("This AsyncQueue was shut down");
    }
}
