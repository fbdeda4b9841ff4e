package io.asyncio.internal.transport;

import static java.util.Objects.requireNonNullElse;

import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Loops;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The process's one limit on what connections hold: unread input, waiting messages and unsent output, on the heap or off
 * it. Only a connection that holds something from one pass to the next has an {@link Account} here. Thread-safe.
 */
public final class MemoryBudget {
    static final String PROPERTY = "io.asyncio.outputBudget";
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** Past this the large holders stop reading, and past twice this they are cut. */
    public static final long LIMIT = readLimit();

    /** About what an idle connection with a handler takes, without TLS and with it. */
    private static final long PLAIN_COST = 5 * 1024;

    private static final long TLS_COST = 24 * 1024;
    private static final long MOST_STANDING = HEAP / 8 * 5;

    private static final long LEAST_BURST = 16 << 20;

    private static final int READ_WHEN_SHORT = 64 * 1024;
    private static final int READ_OVER_BUDGET = 16 * 1024;

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private static final Set<Account> CANDIDATES = ConcurrentHashMap.newKeySet();
    private static final AtomicLong TOTAL = new AtomicLong();

    /** The part of the total that pipes hold. */
    private static final AtomicLong EXEMPT = new AtomicLong();

    /** What the accepted and the lingering connections take by being there. */
    private static final AtomicLong STANDING = new AtomicLong();

    private static final AtomicLong EVICTED = new AtomicLong();

    private MemoryBudget() {}

    static boolean isExceeded() {
        return TOTAL.get() > LIMIT;
    }

    /** Whether a holder may keep more than it usually would, with no harm to the others. */
    public static boolean hasRoomToSpare() {
        return TOTAL.get() < LIMIT / 2;
    }

    /** How much one poll may read, since it reads from every connection before any of that is counted here. */
    public static long burst() {
        return hasRoomToSpare()
                ? Math.max(LIMIT / 2, LEAST_BURST)
                : (2 * LIMIT - TOTAL.get()) / 4 / Math.max(1, Loops.count());
    }

    /** Less as memory gets short, since a connection that pauses keeps all of its last read. */
    public static int largestRead() {
        return hasRoomToSpare() ? Wire.MAX_CHUNK : isExceeded() ? READ_OVER_BUDGET : READ_WHEN_SHORT;
    }

    /** Connections count {@code bytes} more, or fewer, of memory that another counts too. */
    public static void countedTwice(long bytes) {
        TOTAL.addAndGet(-bytes);
    }

    /** All that its victims ever held. */
    public static long evictedBytes() {
        return EVICTED.get();
    }

    static void noteEvicted(long held) {
        EVICTED.addAndGet(held);
    }

    /** What one accepted connection counts for. */
    public static long costOfClient(boolean tls) {
        return tls ? TLS_COST : PLAIN_COST;
    }

    /** Counts a new client, unless idle clients alone would then take too much of the heap. */
    public static boolean admit(long cost) {
        if (STANDING.addAndGet(cost) > MOST_STANDING) {
            dismiss(cost);
            return false;
        }
        return true;
    }

    /** Counts a connection that is there already, and so cannot be refused. */
    public static void keep(long cost) {
        STANDING.addAndGet(cost);
    }

    public static void dismiss(long cost) {
        STANDING.addAndGet(-cost);
    }

    /** Under the account's lock. If it fails for lack of memory, the total is as it was. */
    static void change(Account account, long from, long to) {
        if (account.isExempt()) {
            EXEMPT.addAndGet(to - from);
        } else if (to == 0) {
            CANDIDATES.remove(account);
        } else if (from == 0) {
            CANDIDATES.add(account);
        }
        TOTAL.addAndGet(to - from);
    }

    /** Past the hard limit, cuts those that have gone longest without progress. {@code grown} has just grown. */
    static void enforce(Account grown) {
        long hardLimit = hardLimit();
        while (TOTAL.get() - EXEMPT.get() > hardLimit) {
            Account stalest = stalestOfThoseHolding(0);
            if (stalest == null) {
                return;
            }
            if (System.nanoTime() - stalest.movedAt >= SECOND) {
                stalest.evict(true);
            } else if (grown.bytes() > LIMIT && !grown.isExempt()) {
                // Where nobody has stalled, one that takes the whole budget must not have all the others cut.
                grown.evict(false);
            } else {
                // Cutting one that holds little would free next to nothing.
                long mean = (TOTAL.get() - EXEMPT.get()) / Math.max(1, CANDIDATES.size());
                requireNonNullElse(stalestOfThoseHolding(mean / 2), stalest).evict(true);
            }
        }
    }

    private static @Nullable Account stalestOfThoseHolding(long least) {
        Account stalest = null;
        for (Account each : CANDIDATES) {
            if (each.bytes() >= least && (stalest == null || each.movedAt - stalest.movedAt < 0)) {
                stalest = each;
            }
        }
        return stalest;
    }

    private static long hardLimit() {
        // Those that nobody could refuse must not leave the others with nothing.
        long standing = Math.min(STANDING.get(), MOST_STANDING);
        return Math.min(2 * LIMIT, Math.max(HEAP / 4 * 3, 2 * LIMIT) - standing);
    }

    private static long readLimit() {
        String given = System.getProperty(PROPERTY);
        if (given == null) {
            return HEAP / 4;
        }
        if (!given.matches("[1-9][0-9]{0,17}")) {
            throw new IllegalArgumentException("-D" + PROPERTY + "=" + given + " is not a positive number of bytes");
        }
        return Long.parseLong(given);
    }
}
