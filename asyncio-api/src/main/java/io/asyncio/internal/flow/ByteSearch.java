package io.asyncio.internal.flow;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds bytes in an array, eight at a time. The JDK has no such search, and Netty's is out of this module's reach. */
final class ByteSearch {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;

    /** Most lines end within this many bytes, and wider steps would only slow them. */
    private static final int SHORT_SEARCH = 128;

    private static final int WIDE_STEP = 4 * Long.BYTES;

    private ByteSearch() {}

    /** Where {@code value} first stands, from {@code from} and before {@code limit}, or -1. */
    static int find(byte[] bytes, byte value, int from, int limit) {
        int i = from;
        for (long pattern = LOW_BITS * Byte.toUnsignedLong(value); i <= limit - Long.BYTES; ) {
            long matches = matchesAt(bytes, i, pattern);
            if (matches != 0) {
                return i + Long.numberOfTrailingZeros(matches) / Byte.SIZE;
            }
            i += Long.BYTES;
            if (i - from == SHORT_SEARCH) {
                i = skipMisses(bytes, pattern, i, limit);
            }
        }
        for (; i < limit; i++) {
            if (bytes[i] == value) {
                return i;
            }
        }
        return -1;
    }

    /**
     * Where {@code pattern} first begins, from {@code from} and before {@code limit}, or -1. It looks for the byte that last
     * failed to match, so that a run of the pattern's other bytes is passed at full speed.
     */
    static int find(byte[] bytes, byte[] pattern, int from, int limit) {
        for (int i = from, key = 0; i < limit; i++) {
            int found = find(bytes, pattern[key], i + key, limit + key);
            if (found < 0) {
                break;
            }
            i = found - key;
            key = 0;
            while (bytes[i + key] == pattern[key]) {
                if (++key == pattern.length) {
                    return i;
                }
            }
        }
        return -1;
    }

    /** The first wide step that has a match, or that would pass {@code limit}. */
    private static int skipMisses(byte[] bytes, long pattern, int from, int limit) {
        int i = from;
        for (; i <= limit - WIDE_STEP; i += WIDE_STEP) {
            long matches = matchesAt(bytes, i, pattern)
                    | matchesAt(bytes, i + Long.BYTES, pattern)
                    | matchesAt(bytes, i + 2 * Long.BYTES, pattern)
                    | matchesAt(bytes, i + 3 * Long.BYTES, pattern);
            if (matches != 0) {
                break;
            }
        }
        return i;
    }

    /** Its lowest bit is in the first byte that matches: that is zero after the xor, so subtracting one sets its top bit. */
    private static long matchesAt(byte[] bytes, int place, long pattern) {
        long word = (long) WORDS.get(bytes, place) ^ pattern;
        return (word - LOW_BITS) & ~word & (LOW_BITS << 7);
    }
}
