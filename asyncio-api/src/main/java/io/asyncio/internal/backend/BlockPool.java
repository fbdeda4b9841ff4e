package io.asyncio.internal.backend;

import io.asyncio.internal.scheduler.Scheduler;
import java.lang.ref.WeakReference;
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

    /** Enough for a poll that reads large messages from a hundred connections. */
    private static final int MOST_LARGE_BYTES = 16 << 20;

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

    private final Spares small = new Spares(MOST_PER_POLL * BLOCK_SIZE);

    /** Held weakly, so that a burst leaves nothing behind. Steady traffic makes few collections, and so keeps them. */
    private WeakReference<@Nullable Spares> largeSpares = new WeakReference<>(null);

    private BlockPool() {}

    public static BlockPool of(Scheduler scheduler) {
        return scheduler.local(BlockPool.class, unused -> new BlockPool());
    }

    public Block take() {
        Block block = small.poll();
        return block != null ? block : new Block(new byte[BLOCK_SIZE], null);
    }

    /** One with room for {@code size} bytes. A large one wastes no more than it holds, and a new one nothing. */
    public Block take(int size) {
        if (size <= BLOCK_SIZE) {
            return take();
        }
        Spares large = largeSpares.get();
        Block block = large == null ? null : large.poll();
        // One that does not fit is dropped, so that the spares follow the traffic.
        return block != null && size <= block.bytes.length && size >= block.bytes.length / 2
                ? block
                : new Block(new byte[size], null);
    }

    /** Readers that outlive their loop may call this from several threads. Nobody takes a block then. */
    public void giveBack(Block block) {
        Spares spares = block.isLarge() ? largeSpares.get() : small;
        if (spares == null) {
            spares = new Spares(MOST_LARGE_BYTES);
            largeSpares = new WeakReference<>(spares);
        }
        spares.offer(block);
    }

    /** A stack of blocks, up to a limit in bytes. */
    private static final class Spares {
        private @Nullable Block latest;
        private int room;

        Spares(int mostBytes) {
            room = mostBytes;
        }

        @Nullable
        Block poll() {
            Block block = latest;
            if (block != null) {
                latest = block.next;
                room += block.bytes.length;
                block.next = null;
                block.start = 0;
                block.end = 0;
            }
            return block;
        }

        void offer(Block block) {
            if (block.bytes.length <= room) {
                block.next = latest;
                latest = block;
                room -= block.bytes.length;
            }
        }
    }
}
