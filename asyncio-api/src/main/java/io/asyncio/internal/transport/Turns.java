package io.asyncio.internal.transport;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says which large reader may go on while the {@link MemoryBudget} is exceeded. If all that need more stopped, none would
 * ever finish and free its memory, so they take turns, of up to a second each. Thread-safe.
 */
final class Turns {
    /** One that takes turns. */
    static class Reader {
        /** When it last made progress, in real time so that the readers of all loops compare. */
        volatile long movedAt = System.nanoTime();

        /** Grows with each byte. */
        volatile long progress;

        private long waitingSince;
    }

    private static final long SILENCE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST = TimeUnit.SECONDS.toNanos(1);

    private static final long SHORTEST = TimeUnit.MILLISECONDS.toNanos(100);

    /** Only a turn that has brought less ends early. Each takes in a socket's backlog, so quick ones would fill the heap. */
    private static final long TRICKLE = 64 * 1024;

    private @Nullable Reader holder;
    private long turnBegan;
    private long progressBeforeTurn;

    /** The one that has waited longest, for as long as it keeps asking. */
    private @Nullable Reader next;

    private long nextAskedAt;

    synchronized boolean mustWait(Reader reader, boolean isWaiting, long now) {
        if (reader == holder || now - reader.movedAt > SILENCE) {
            // A silent peer costs nothing more, and needs no turn.
            return false;
        }
        reader.waitingSince = isWaiting ? reader.waitingSince : now;
        if (next == null || now - nextAskedAt > SHORTEST || reader.waitingSince - next.waitingSince <= 0) {
            next = reader;
            nextAskedAt = now;
        }
        if (holder == null || now - holder.movedAt > SILENCE) {
            // A vacant turn goes to the first of those waiting that turns out to have input.
            holder = null;
            next = next == reader ? null : next;
            if (!isWaiting) {
                begin(reader, now);
            }
        } else if (reader == next && isOver(holder, now)) {
            begin(reader, now);
        }
        return holder != null && holder != reader;
    }

    private void begin(Reader reader, long now) {
        holder = reader;
        next = next == reader ? null : next;
        turnBegan = now;
        progressBeforeTurn = reader.progress;
    }

    private boolean isOver(Reader current, long now) {
        return now - turnBegan >= (current.progress - progressBeforeTurn < TRICKLE ? SHORTEST : LONGEST);
    }

    /** If {@code reader} has the turn, passes it to the longest waiter, and returns that one. */
    synchronized @Nullable Reader leave(Reader reader, long now) {
        next = next == reader ? null : next;
        if (holder != reader) {
            return null;
        }
        holder = null;
        if (next != null && now - nextAskedAt <= SHORTEST) {
            next.movedAt = now;
            begin(next, now);
        }
        return holder;
    }
}
