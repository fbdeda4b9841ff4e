package io.asyncio.internal.transport;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says which large reader may go on while the {@link MemoryBudget} is exceeded. If all that need more stopped, none would
 * ever finish and free its memory, so they take turns, of up to a second each. Thread-safe.
 */
final class Turns {
    /** One that takes turns. */
    abstract static class Reader {
        /** When it last made progress, in real time so that the readers of all loops compare. */
        volatile long movedAt = System.nanoTime();

        /** Grows with each byte. */
        volatile long progress;

        /** Whether its last turn ended because it fell silent. */
        private boolean fellSilent;

        /** From any thread: it should ask again, since its wait is over. */
        abstract void wake();
    }

    private static final long SILENCE = TimeUnit.MILLISECONDS.toNanos(50);

    /** A distant peer sends its backlog, and the rest a round trip later. After two silent turns in a row, none gets it. */
    private static final long GAP = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long LONGEST = TimeUnit.SECONDS.toNanos(1);
    private static final long SHORTEST = TimeUnit.MILLISECONDS.toNanos(100);

    /** Only a turn that has brought less ends early. Each takes in a socket's backlog, so quick ones would fill the heap. */
    private static final long TRICKLE = 64 * 1024;

    private final Set<Reader> waiters = new LinkedHashSet<>();

    private @Nullable Reader holder;
    private long turnBegan;
    private long progressBeforeTurn;

    /** How many were woken for this turn. All but the holder get one read. */
    private int woken;

    /** One that waits asks now and then, which is also what ends a turn that has had its time. */
    @SuppressWarnings("ReferenceEquality")
    synchronized boolean mustWait(Reader reader, boolean isWaiting, long now) {
        // A silent peer costs nothing more, and needs no turn.
        if (reader == holder || (isWaiting ? !waiters.contains(reader) : now - reader.movedAt > SILENCE)) {
            return false;
        }
        waiters.add(reader);
        if (reader.fellSilent) {
            // It had only paused, and so may the others have.
            reader.fellSilent = false;
            woken = 1;
        }
        boolean trickles = holder == null || holder.progress - progressBeforeTurn < TRICKLE;
        if (holder != null && now - holder.movedAt > (trickles || woken > 2 ? SILENCE : GAP)) {
            // Only a read shows who has input. One at a time would take too long, and all at once too much memory.
            holder.fellSilent = true;
            pass(2 * woken, now);
        } else if (holder == null || now - turnBegan >= (trickles ? SHORTEST : LONGEST)) {
            pass(1, now);
        }
        return waiters.contains(reader);
    }

    synchronized void stopWaiting(Reader reader) {
        waiters.remove(reader);
    }

    /** It has finished its read, or has no use for a turn. */
    @SuppressWarnings("ReferenceEquality")
    synchronized void leave(Reader reader, long now) {
        waiters.remove(reader);
        if (holder == reader) {
            pass(1, now);
        }
    }

    /** Wakes the longest waiters, and gives the turn to the first of them. */
    private void pass(int most, long now) {
        holder = null;
        for (woken = 0; woken < most && !waiters.isEmpty(); woken++) {
            Reader first = waiters.iterator().next();
            waiters.remove(first);
            if (holder == null) {
                holder = first;
                first.movedAt = now;
                turnBegan = now;
                progressBeforeTurn = first.progress;
            }
            first.wake();
        }
    }
}
