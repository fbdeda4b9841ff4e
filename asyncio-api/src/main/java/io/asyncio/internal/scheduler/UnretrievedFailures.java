package io.asyncio.internal.scheduler;

import io.asyncio.internal.log.Log;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The failures of a loop's futures that nobody has looked at. Each is logged after a while, and reported once nobody
 * can look any more. The watchdog keeps the time, so a virtual clock has no timer to jump to. Thread-safe.
 */
public final class UnretrievedFailures {
    private static final long PATIENCE_SECONDS = 5;

    private final Scheduler scheduler;

    /**
     * Most failures are retrieved at once, so the newest is kept apart, and the baton's holder sets and clears it with no
     * lock. Others only take the lock and clear it, or use the loop while nobody holds the baton.
     */
    private final AtomicReference<@Nullable Entry> newest = new AtomicReference<>();

    private final Set<Entry> older = new LinkedHashSet<>();

    UnretrievedFailures(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** One failure, which holds its future weakly. */
    public static final class Entry extends WeakReference<Object> {
        private final Supplier<String> subject;
        private final String advice;
        private final Throwable failure;

        // The watchdog's.
        private boolean seen;
        private long seenAt;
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

    /** The caller may {@linkplain Scheduler#isUsableHere use} the loop. */
    public Entry add(Object future, Supplier<String> subject, String advice, Throwable failure) {
        Entry entry = new Entry(future, subject, advice, failure);
        if (newest.getPlain() == null && scheduler.isHeldHere()) {
            newest.setRelease(entry);
        } else {
            displaceNewest(entry);
        }
        return entry;
    }

    private synchronized void displaceNewest(Entry entry) {
        Entry before = newest.get();
        if (before != null) {
            older.add(before);
        }
        newest.set(entry);
    }

    /** Returns whether it was still here. */
    public boolean remove(Entry entry) {
        if (newest.getPlain() == entry && scheduler.isHeldHere()) {
            newest.setOpaque(null);
            return true;
        }
        synchronized (this) {
            return newest.compareAndSet(entry, null) || (!older.isEmpty() && older.remove(entry));
        }
    }

    /** On the loop, as it closes: gives up the entries, for it to report with the futures that are still reachable. */
    public synchronized List<Entry> takeAll() {
        List<Entry> taken = snapshot();
        older.clear();
        newest.set(null);
        return taken;
    }

    public void inspect(long now) {
        for (Entry entry : snapshot()) {
            if (!entry.seen) {
                entry.seen = true;
                entry.seenAt = System.nanoTime();
            }
            if (entry.refersTo(null) && scheduler.isRunning()) {
                scheduler.submit(Job.of(() -> report(entry)));
            } else if (!entry.warned && now - entry.seenAt >= TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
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
        List<Entry> entries = new ArrayList<>(older);
        Optional.ofNullable(newest.get()).ifPresent(entries::add);
        return entries;
    }
}
