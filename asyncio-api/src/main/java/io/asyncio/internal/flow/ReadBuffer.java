package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.BlockPool;
import io.asyncio.internal.backend.Chunk;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reader's unread bytes. It adopts an array when it can, so a message that is read whole is never copied. A large one
 * stays in the pieces that it came in, so that it is copied once, and never needs two huge arrays at a time.
 */
public final class ReadBuffer {
    private static final int LARGE = 256 * 1024;
    private static final int PIECE_OVERHEAD = 24;
    private static final byte[] EMPTY = {};
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private byte[] bytes = EMPTY;

    /** Where {@link #bytes} goes back to, if it is a block. */
    private @Nullable BlockPool lender;

    private BlockPool.@Nullable Block lent;

    private int start;
    private int end;

    /** What follows the array. */
    private @Nullable ArrayDeque<byte[]> pieces;

    private int bytesInPieces;

    public int size() {
        return end - start + bytesInPieces;
    }

    /** The heap that it takes. A large one counts half as much again, for the array that a read will make of it. */
    long footprint() {
        long held = bytes.length + (pieces == null ? 0 : bytesInPieces + (long) PIECE_OVERHEAD * pieces.size());
        return size() > LARGE ? held + size() / 2 : held;
    }

    /** Nobody else may change {@code data} afterwards. */
    public void add(byte[] data) {
        if (size() == 0) {
            adopt(data);
        } else if (Math.addExact(size(), data.length) <= LARGE && pieces == null) {
            append(data, data.length);
        } else {
            pieces = pieces != null ? pieces : new ArrayDeque<>();
            pieces.addLast(data);
            bytesInPieces += data.length;
        }
    }

    void add(Chunk chunk, BlockPool blocks) {
        int count = chunk.remaining();
        // A chunk that is an array already gives it up without a copy.
        if (size() > 0 || (count > BlockPool.BLOCK_SIZE && chunk instanceof ArrayChunk)) {
            add(chunk.takeAll());
            return;
        }
        BlockPool.Block block = blocks.take(count);
        adopt(block.bytes);
        lender = blocks;
        lent = block;
        end = 0;
        chunk.take(count).get(bytes, 0, count);
        end = count;
    }

    private void replace(byte[] next) {
        if (lender != null) {
            lender.giveBack(requireNonNull(lent));
            lent = null;
            lender = null;
        }
        bytes = next;
    }

    private void adopt(byte[] data) {
        replace(data);
        start = 0;
        end = data.length;
    }

    /** {@code coming} is how much is about to be appended, this included. */
    private void append(byte[] data, int coming) {
        if (coming > bytes.length - end) {
            int joined = end - start;
            byte[] larger = new byte[(int) Math.max(joined + coming, Math.min(2L * joined, LARGEST_ARRAY))];
            System.arraycopy(bytes, start, larger, 0, joined);
            replace(larger);
            end = joined;
            start = 0;
        }
        System.arraycopy(data, 0, bytes, end, data.length);
        end += data.length;
    }

    /** A search needs one array. */
    private void join() {
        for (byte[] piece; pieces != null && (piece = pieces.poll()) != null; bytesInPieces -= piece.length) {
            append(piece, bytesInPieces);
        }
        pieces = null;
    }

    /** Lets go of a large array that only a few bytes are left in. */
    void trim() {
        if (bytes.length > PIECE_OVERHEAD && end - start < bytes.length / 4) {
            adopt(Arrays.copyOfRange(bytes, start, end));
        }
    }

    byte[] take(int count) {
        if (count == end && start == 0 && lent != null && lent.isLarge()) {
            // Such a reader is better served by new arrays of the exact size, which it can keep.
            lent = null;
            lender = null;
        }
        if (count <= end - start) {
            byte[] taken =
                    count == bytes.length && lender == null ? bytes : Arrays.copyOfRange(bytes, start, start + count);
            skip(count);
            return taken;
        }
        byte[] taken = peek(count);
        skip(count);
        return taken;
    }

    /** A copy of the first {@code count} bytes. */
    public byte[] peek(int count) {
        byte[] copy = new byte[count];
        copyTo(ByteBuffer.wrap(copy), count);
        return copy;
    }

    /** Puts the first {@code count} bytes into {@code target}, and keeps them. */
    public void copyTo(ByteBuffer target, int count) {
        int left = count - Math.min(count, end - start);
        target.put(bytes, start, count - left);
        for (var each = left > 0 ? requireNonNull(pieces).iterator() : null; each != null && left > 0; ) {
            byte[] piece = each.next();
            target.put(piece, 0, Math.min(left, piece.length));
            left -= piece.length;
        }
    }

    /** The first {@code count} bytes, at most 8, as a big-endian number with no sign. */
    @SuppressWarnings("ReferenceEquality")
    public long peekNumber(int count) {
        byte[] source = count <= end - start ? bytes : peek(count);
        long number = 0;
        for (int i = source == bytes ? start : 0, last = i + count; i < last; i++) {
            number = number << Byte.SIZE | Byte.toUnsignedLong(source[i]);
        }
        return number;
    }

    void skip(int count) {
        for (int left = count, length; left > 0; left -= length) {
            length = Math.min(left, end - start);
            start += length;
            if (start == end) {
                // An idle connection holds no buffer.
                adopt(pieces == null ? EMPTY : pieces.removeFirst());
                bytesInPieces -= end;
                pieces = bytesInPieces == 0 ? null : pieces;
            }
        }
    }

    /** Where {@code value} first stands at or after {@code from}, or -1. */
    public int indexOf(byte value, int from) {
        join();
        int found = ByteSearch.find(bytes, value, start + from, end);
        return found < 0 ? -1 : found - start;
    }

    /** Where {@code pattern} first begins, from {@code from} to {@code latest}, or -1. */
    public int indexOf(byte[] pattern, int from, int latest) {
        join();
        int found =
                ByteSearch.find(bytes, pattern, start + from, start + Math.min(latest, size() - pattern.length) + 1);
        return found < 0 ? -1 : found - start;
    }
}
