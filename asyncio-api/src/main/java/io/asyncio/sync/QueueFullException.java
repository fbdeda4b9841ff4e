package io.asyncio.sync;

/** {@link AsyncQueue#putNowait} found no room. */
public final class QueueFullException extends IllegalStateException {
    QueueFullException(int maxSize) {
        super("This AsyncQueue is full, at " + maxSize + " items; put(item) waits for room");
    }
}
