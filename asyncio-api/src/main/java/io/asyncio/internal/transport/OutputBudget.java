package io.asyncio.internal.transport;

import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The process's one limit on unsent output. Only connections with a backlog touch it. Thread-safe. */
final class OutputBudget {
    static final String PROPERTY = "io.asyncio.outputBudget";
    static final long LIMIT = readLimit();

    private static final AtomicLong TOTAL = new AtomicLong();
    private static final Set<Share> SHARES = ConcurrentHashMap.newKeySet();

    private OutputBudget() {}

    /** One connection's backlog. */
    static final class Share {
        private final Runnable evict;
        private volatile long bytes;
        private boolean evicted;

        /** {@code evict} ends the connection, and may be run on any thread. */
        Share(Runnable evict) {
            this.evict = evict;
        }

        long bytes() {
            return bytes;
        }

        synchronized void update(long backlog) {
            if (evicted || backlog == bytes) {
                return;
            }
            if (bytes == 0) {
                SHARES.add(this);
            } else if (backlog == 0) {
                SHARES.remove(this);
            }
            TOTAL.addAndGet(backlog - bytes);
            bytes = backlog;
        }

        /** Stops counting at once, so that no second connection pays for the same excess. */
        private synchronized boolean writeOff() {
            boolean first = !evicted;
            update(0);
            evicted = true;
            return first;
        }
    }

    static boolean isExceeded() {
        return TOTAL.get() > LIMIT;
    }

    /**
     * Past twice the limit, ends the connection with the worst backlog. That need not be the one that is writing: the
     * worst is usually paused, while any number of new clients can each add a little.
     */
    static void enforce() {
        if (TOTAL.get() / 2 > LIMIT) {
            SHARES.stream()
                    .max(Comparator.comparingLong(Share::bytes))
                    .filter(Share::writeOff)
                    .ifPresent(worst -> worst.evict.run());
        }
    }

    private static long readLimit() {
        String given = System.getProperty(PROPERTY);
        if (given == null) {
            return Runtime.getRuntime().maxMemory() / 4;
        }
        if (!given.matches("[1-9][0-9]{0,17}")) {
            throw new IllegalArgumentException("-D" + PROPERTY + "=" + given + " is not a positive number of bytes");
        }
        return Long.parseLong(given);
    }
}
