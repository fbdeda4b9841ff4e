package io.asyncio.netty.internal.message;

import org.jspecify.annotations.Nullable;

/**
 * The messages that a stream's encoders have taken. One of the same class, whose size lies between theirs, will be taken
 * too unless it breaks the protocol. So it can be encoded at the flush, which spares it a switch to the loop's thread.
 */
final class RoutineMessages {
    static final int NOT_ROUTINE = -1;

    /** Headers are not measured, so this is what limits the number that wait. */
    private static final int LEAST_SIZE = 512;

    private static final class Precedent {
        final Class<?> type;
        final @Nullable Precedent next;
        int smallest = Integer.MAX_VALUE;
        int largest;

        /** What the encoders last added. */
        long overhead;

        Precedent(Class<?> type, @Nullable Precedent next) {
            this.type = type;
            this.next = next;
        }
    }

    private @Nullable Precedent precedents;

    /** What such a message counts for until it is encoded, or {@link #NOT_ROUTINE}. */
    long expectedSize(Class<?> type, int content) {
        Precedent known = find(type);
        return known == null || content < known.smallest || content > known.largest
                ? NOT_ROUTINE
                : Math.max(content + known.overhead, LEAST_SIZE);
    }

    void noteEncoded(Class<?> type, int content, long encoded) {
        Precedent known = find(type);
        if (known == null) {
            known = new Precedent(type, precedents);
            precedents = known;
        }
        known.smallest = Math.min(known.smallest, content);
        known.largest = Math.max(known.largest, content);
        known.overhead = Math.max(encoded - content, 0);
    }

    private @Nullable Precedent find(Class<?> type) {
        Precedent each = precedents;
        while (each != null && each.type != type) {
            each = each.next;
        }
        return each;
    }
}
