package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * A loop's spare arrays, for short input and for output. Unlike a new array, the one that was used last is in the CPU's
 * cache, so a reply is written into the block that its request has just left.
 */
public final class BlockPool {
    /** Room for a packet, and too little to count against the budget. */
    public static final int BLOCK_SIZE = 2032;

    /** How many connections one poll reads from. Each needs a block until the pass is over. */
    public static final int MOST_PER_POLL = 1024;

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
    }

    private @Nullable Block spares;
    private int count;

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

    /** Readers that outlive their loop may call this from several threads. Nobody takes a block then. */
    public void giveBack(Block block) {
        if (count < MOST_PER_POLL) {
            block.next = spares;
            spares = block;
            count++;
        }
    }
}
