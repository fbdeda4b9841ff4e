package io.asyncio.internal.backend;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.BlockPool.Block;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Output that the wire has not been given yet, in order. Bytes are packed into small blocks from the loop's pool, so
 * tiny writes cost no more than their size, and steady traffic allocates nothing.
 */
public class Outbox {
    /** About what a parcel and its block take on the heap, apart from its bytes. */
    private static final int PARCEL_OVERHEAD = 80;

    private static final byte[] NO_BYTES = {};

    /** Output that goes to the wire as it is, unmixed with its neighbours. */
    public interface Parcel {
        /** The bytes that it counts for. */
        long size();

        /** It will never be sent. */
        default void discard() {}
    }

    /** One write, on a wire that keeps boundaries. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Frame(byte[] bytes) implements Parcel {
        @Override
        public long size() {
            return bytes.length;
        }
    }

    /** Copies bytes to a {@code T}. */
    public interface Sink<T> {
        void accept(T target, byte[] bytes, int offset, int length);
    }

    private final BlockPool pool;
    private @Nullable Block head;
    private @Nullable Block tail;
    private long size;
    private int parcels;

    public Outbox(BlockPool pool) {
        this.pool = pool;
    }

    public final boolean isEmpty() {
        return head == null;
    }

    public final long size() {
        return size;
    }

    public final int parcelCount() {
        return parcels;
    }

    /** The memory that it takes. */
    public final long footprint() {
        return size + (long) parcels * PARCEL_OVERHEAD;
    }

    public final void add(byte[] data, int offset, int length) {
        while (length > 0) {
            Block block = blockWithRoom();
            int count = Math.min(length, block.bytes.length - block.end);
            System.arraycopy(data, offset, block.bytes, block.end, count);
            block.end += count;
            size += count;
            offset += count;
            length -= count;
        }
    }

    /** Uses up {@code count} bytes of {@code data}. */
    public final void add(ByteBuffer data, int count) {
        for (int left = count; left > 0; ) {
            Block block = blockWithRoom();
            int length = Math.min(left, block.bytes.length - block.end);
            data.get(block.bytes, block.end, length);
            block.end += length;
            size += length;
            left -= length;
        }
    }

    private Block blockWithRoom() {
        return tail != null && tail.end < tail.bytes.length ? tail : append(pool.take());
    }

    public final void add(Parcel parcel) {
        append(new Block(NO_BYTES, parcel));
        size += parcel.size();
        parcels++;
    }

    /** The head, if it is a parcel. */
    public final @Nullable Parcel firstParcel() {
        return head == null ? null : head.parcel;
    }

    /** The tail, if it is a parcel. */
    public final @Nullable Parcel lastParcel() {
        return tail == null ? null : tail.parcel;
    }

    /** Takes the head if it is a parcel. */
    public final @Nullable Parcel takeParcel() {
        Parcel parcel = firstParcel();
        if (parcel != null) {
            removeHead();
            size -= parcel.size();
            parcels--;
        }
        return parcel;
    }

    /** How many bytes lie before the first parcel, up to {@code most}. */
    public final int bytesAhead(int most) {
        if (parcels == 0) {
            return (int) Math.min(size, most);
        }
        int count = 0;
        for (Block block = head; block != null && block.parcel == null && count < most; block = block.next) {
            count += block.end - block.start;
        }
        return Math.min(count, most);
    }

    /** Moves {@code count} bytes, no more than {@link #bytesAhead}, to {@code target}. */
    public final <T> void takeBytes(int count, T target, Sink<T> sink) {
        for (int left = count; left > 0; ) {
            Block block = requireNonNull(head);
            int length = Math.min(left, block.end - block.start);
            sink.accept(target, block.bytes, block.start, length);
            block.start += length;
            size -= length;
            left -= length;
            if (block.start == block.end) {
                removeHead();
                pool.giveBack(block);
            }
        }
    }

    public final void discard() {
        while (head != null) {
            Parcel parcel = takeParcel();
            if (parcel != null) {
                parcel.discard();
            } else {
                takeBytes(bytesAhead(Wire.MAX_CHUNK), this, (target, bytes, offset, length) -> {});
            }
        }
    }

    private Block append(Block block) {
        if (tail == null) {
            head = block;
        } else {
            tail.next = block;
        }
        tail = block;
        return block;
    }

    private void removeHead() {
        head = requireNonNull(head).next;
        if (head == null) {
            tail = null;
        }
    }
}
