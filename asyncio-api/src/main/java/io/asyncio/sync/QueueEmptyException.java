package io.asyncio.sync;

import java.util.NoSuchElementException;

/** {@link AsyncQueue#getNowait} found no item. */
public final class QueueEmptyException extends NoSuchElementException {
    QueueEmptyException() {
        super("This AsyncQueue is empty; get() waits for an item");
    }
}
