package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * A loop's spare arrays, for input and for output. Unlike a new array, the one that was used last is in the CPU's
 * cache, so a reply is written into the block that its request has just left.
 */
public final class BlockPool {
    /** Room for a packet, and too little to count against the budget. */
    public static final int BLOCK_SIZE = 2032;

    /** How many connections one poll reads from. Each needs a block until the pass is over. */
    public static final int MOST_PER_POLL = 1024;

    /** More would not be in the cache anyway. */
    private static final int MOST_LARGE_BYTES = 1 << 20;

    /** An array, and its place in a pool or an {@link Outbox}. */
    public static final class Block {
        public final byte[] bytes;
        final Outbox.@Nullable Parcel parcel;
        int start;
        int end;

        @Nullable
        Block next;

        Block(byte[] bytes, Outbox.@Nullable Parcel parcel) {
            this.bytes = bytes;
            this.parcel = parcel;
        }

        public boolean isLarge() {
            return bytes.length > BLOCK_SIZE;
        }
    }

    private @Nullable Block spares;
    private int count;
    private @Nullable Block largeSpares;
    private int largeBytes;

    private BlockPool() {}

    public static BlockPool of(Scheduler scheduler) {
        return scheduler.local(BlockPool.class, unused -> new BlockPool());
    }

    public Block take() {
        Block block = spares;
        if (block == null) {
            return new Block(new byte[BLOCK_SIZE], null);
        }
        spares = block.next;
        count--;
        block.next = null;
        block.start = 0;
        block.end = 0;
        return block;
    }

    /** One with room for {@code size} bytes. A large one wastes no more than it holds, and a new one nothing. */
    public Block take(int size) {
        if (size <= BLOCK_SIZE) {
            return take();
        }
        Block block = largeSpares;
        if (block != null) {
            largeSpares = block.next;
            largeBytes -= block.bytes.length;
            block.next = null;
        }
        // One that does not fit is dropped, so that the spares follow the traffic.
        return block != null && size <= block.bytes.length && size >= block.bytes.length / 2
                ? block
                : new Block(new byte[size], null);
    }

    /** Readers that outlive their loop may call this from several threads. Nobody takes a block then. */
    public void giveBack(Block block) {
        if (!block.isLarge() && count < MOST_PER_POLL) {
            block.next = spares;
            spares = block;
            count++;
        } else if (block.isLarge() && block.bytes.length <= MOST_LARGE_BYTES - largeBytes) {
            block.next = largeSpares;
            largeSpares = block;
            largeBytes += block.bytes.length;
        }
    }
}
