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

    /** A turn ends early after a stretch this long that brought less than {@link #LEAST_PER_STRETCH}. */
    private static final long STRETCH = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long LEAST_PER_STRETCH = 64 * 1024;

    private @Nullable Reader holder;
    private long turnBegan;
    private long stretchBegan;
    private long progressBeforeStretch;

    /** The one that has waited longest, for as long as it keeps asking. */
    private @Nullable Reader next;

    private long nextAskedAt;

    synchronized boolean mustWait(Reader reader, boolean isWaiting, long now) {
        if (reader == holder || now - reader.movedAt > SILENCE) {
            // A silent peer costs nothing more, and needs no turn.
            return false;
        }
        reader.waitingSince = isWaiting ? reader.waitingSince : now;
        if (next == null || now - nextAskedAt > STRETCH || reader.waitingSince - next.waitingSince <= 0) {
            next = reader;
            nextAskedAt = now;
        }
        if (holder == null || now - holder.movedAt > SILENCE) {
            // A vacant turn goes to the first of those waiting that turns out to have input.
            leave(reader);
            holder = null;
            if (!isWaiting) {
                begin(reader, now);
            }
        } else if (reader == next && isOver(holder, now)) {
            next = null;
            begin(reader, now);
        }
        return holder != null && holder != reader;
    }

    private void begin(Reader reader, long now) {
        holder = reader;
        turnBegan = now;
        stretchBegan = now;
        progressBeforeStretch = reader.progress;
    }

    private boolean isOver(Reader current, long now) {
        if (now - stretchBegan < STRETCH) {
            return false;
        }
        long gained = current.progress - progressBeforeStretch;
        stretchBegan = now;
        progressBeforeStretch += gained;
        return gained < LEAST_PER_STRETCH || now - turnBegan > LONGEST;
    }

    synchronized void leave(Reader reader) {
        holder = holder == reader ? null : holder;
        next = next == reader ? null : next;
    }
}
