package io.asyncio.streams;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A reader's unread bytes. It adopts an array when it can, so a message that is read whole is never copied. */
final class ReadBuffer {
    private static final byte[] EMPTY = {};
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private byte[] bytes = EMPTY;
    private int start;
    private int end;

    int size() {
        return end - start;
    }

    /** Nobody else may change {@code data} afterwards. */
    void add(byte[] data) {
        if (start == end) {
            bytes = data;
            start = 0;
            end = data.length;
            return;
        }
        if (data.length > bytes.length - end) {
            int needed = Math.addExact(size(), data.length);
            byte[] larger = new byte[(int) Math.max(needed, Math.min(2L * size(), LARGEST_ARRAY))];
            System.arraycopy(bytes, start, larger, 0, size());
            bytes = larger;
            end = size();
            start = 0;
        }
        System.arraycopy(data, 0, bytes, end, data.length);
        end += data.length;
    }

    byte[] take(int count) {
        byte[] taken = count == bytes.length ? bytes : Arrays.copyOfRange(bytes, start, start + count);
        skip(count);
        return taken;
    }

    void skip(int count) {
        start += count;
        if (start == end) {
            // An idle connection holds no buffer.
            bytes = EMPTY;
            start = 0;
            end = 0;
        }
    }

    /** Where {@code value} first stands at or after {@code from}, or -1. */
    int indexOf(byte value, int from) {
        int i = start + from;
        // Eight bytes at a time: a match is a zero byte after the xor, and subtracting one sets its top bit.
        for (long pattern = LOW_BITS * Byte.toUnsignedLong(value); i <= end - Long.BYTES; i += Long.BYTES) {
            long word = (long) WORDS.get(bytes, i) ^ pattern;
            long matches = (word - LOW_BITS) & ~word & (LOW_BITS << 7);
            if (matches != 0) {
                return i - start + Long.numberOfTrailingZeros(matches) / Byte.SIZE;
            }
        }
        for (; i < end; i++) {
            if (bytes[i] == value) {
                return i - start;
            }
        }
        return -1;
    }

    /** Where {@code pattern} first begins at or after {@code from} and before {@code before}, or -1. */
    int indexOf(byte[] pattern, int from, int before) {
        int last = start + Math.min(before - 1, size() - pattern.length);
        for (int i = start + from; i <= last; i++) {
            if (bytes[i] == pattern[0] && Arrays.equals(bytes, i, i + pattern.length, pattern, 0, pattern.length)) {
                return i - start;
            }
        }
        return -1;
    }
}
