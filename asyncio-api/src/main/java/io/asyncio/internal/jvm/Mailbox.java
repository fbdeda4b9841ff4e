package io.asyncio.internal.jvm;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/**
 * A blocking queue whose senders take no lock, since before JDK 24 a virtual thread cannot safely wait for one. The JDK's
 * {@code LinkedTransferQueue} would do, but can spin for ever on JDK 17 (JDK-8301341). Thread-safe.
 */
public final class Mailbox<T> {
    private final Queue<T> items = new ConcurrentLinkedQueue<>();
    private final Semaphore arrivals = new Semaphore(0);

    public void add(T item) {
        items.add(item);
        arrivals.release();
    }

    public T take() throws InterruptedException {
        arrivals.acquire();
        return items.remove();
    }
}
