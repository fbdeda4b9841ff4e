package io.asyncio.internal.diagnosis;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.BaseTransport;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Reports a writer that was collected while its connection is open. Nothing else would ever close that. Thread-safe. */
public final class DroppedWriters {
    /** A connection that its peer is just ending is no leak. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();
    private static final Queue<Watch> SUSPECTS = new ConcurrentLinkedQueue<>();

    private DroppedWriters() {}

    /** Watches one writer, for as long as the connection holds on to this. */
    public static final class Watch extends WeakReference<Object> {
        private final Scheduler scheduler;
        private final BaseTransport transport;
        private long collectedAt;

        public Watch(Object writer, Scheduler scheduler, BaseTransport transport) {
            super(writer, COLLECTED);
            this.scheduler = scheduler;
            this.transport = transport;
        }

        private void report() {
            if (!transport.isClosing()) {
                String message = "The writer of " + transport + " was dropped while open, so the connection"
                        + " stays until the run ends. Close it, best with try-with-resources";
                scheduler.owner().report(message, new IllegalStateException(message), null, transport);
            }
        }
    }

    static void inspect(long now) {
        for (Reference<?> next; (next = COLLECTED.poll()) != null; ) {
            Watch watch = (Watch) next;
            watch.collectedAt = now;
            SUSPECTS.add(watch);
        }
        for (Watch first; (first = SUSPECTS.peek()) != null && now - first.collectedAt >= PATIENCE; ) {
            if (SUSPECTS.remove(first)) {
                first.scheduler.submit(Job.of(first::report));
            }
        }
    }

    /** No loop is left to report to. */
    static void clear() {
        inspect(System.nanoTime());
        SUSPECTS.clear();
    }
}
