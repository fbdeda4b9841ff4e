package io.asyncio.internal.scheduler;

import io.asyncio.internal.log.Log;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The failures of a loop's futures that nobody has looked at. Each is logged after a while, and reported once nobody
 * can look any more. The watchdog keeps the time, so a virtual clock has no timer to jump to. Thread-safe.
 */
public final class UnretrievedFailures {
    private static final long PATIENCE_SECONDS = 5;

    private final Scheduler scheduler;

    /** Most failures are retrieved at once, so the newest is kept apart, and needs neither a hash nor the time. */
    private @Nullable Entry newest;

    private final Set<Entry> older = new LinkedHashSet<>();

    UnretrievedFailures(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** One failure, which holds its future weakly. */
    public static final class Entry extends WeakReference<Object> {
        private final Supplier<String> subject;
        private final String advice;
        private final Throwable failure;
        private long failedAt;
        private boolean warned;

        private Entry(Object future, Supplier<String> subject, String advice, Throwable failure) {
            super(future);
            this.subject = subject;
            this.advice = advice;
            this.failure = failure;
        }

        public String message() {
            return subject.get() + " failed, and its exception was never retrieved";
        }

        public Throwable failure() {
            return failure;
        }
    }

    public synchronized Entry add(Object future, Supplier<String> subject, String advice, Throwable failure) {
        Entry entry = new Entry(future, subject, advice, failure);
        fileNewest();
        newest = entry;
        return entry;
    }

    private void fileNewest() {
        if (newest != null) {
            newest.failedAt = System.nanoTime();
            older.add(newest);
            newest = null;
        }
    }

    /** Returns whether it was still here. */
    public synchronized boolean remove(Entry entry) {
        if (entry == newest) {
            newest = null;
            return true;
        }
        return !older.isEmpty() && older.remove(entry);
    }

    /** On the loop, as it closes: gives up the entries, for it to report with the futures that are still reachable. */
    public synchronized List<Entry> takeAll() {
        List<Entry> taken = snapshot();
        older.clear();
        return taken;
    }

    public void inspect(long now) {
        for (Entry entry : snapshot()) {
            if (entry.refersTo(null) && scheduler.state().isRunning()) {
                scheduler.submit(Job.of(() -> report(entry)));
            } else if (!entry.warned && now - entry.failedAt >= TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                entry.warned = true;
                Log.warn(
                        entry.subject.get() + " failed " + PATIENCE_SECONDS + " s ago, and nobody has retrieved its"
                                + " exception. " + entry.advice,
                        entry.failure);
            }
        }
    }

    private void report(Entry entry) {
        if (remove(entry)) {
            scheduler.report(entry.message(), entry.failure);
        }
    }

    private synchronized List<Entry> snapshot() {
        fileNewest();
        return new ArrayList<>(older);
    }
}
