package io.asyncio.netty.internal.buffer;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.transport.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One connection's claim on a buffer that it is sending. Each connection counts such a buffer in full, since the last to
 * hold it keeps all of it alive. The claims take out of the budget's total what is thereby counted twice. Thread-safe.
 */
public final class SharedOutput extends Job {
    /** What keeps a shorter one in a queue weighs too much beside it. */
    private static final int SHORTEST = 16 * 1024;

    private static final Map<Memory, Ledger> LEDGERS = new HashMap<>();

    /**
     * Known by its address where it has one, since each wrapper of it is a root of its own. A pool hands the same object or
     * address out again, with another capacity.
     */
    private record Memory(@Nullable ByteBuf root, long address, int capacity) {
        static Memory of(ByteBuf root) {
            return root.hasMemoryAddress()
                    ? new Memory(null, root.memoryAddress(), root.capacity())
                    : new Memory(root, 0, root.capacity());
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // A buffer's equals compares its bytes.
        public boolean equals(@Nullable Object other) {
            return other instanceof Memory that
                    && root == that.root
                    && address == that.address
                    && capacity == that.capacity;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(root) + Long.hashCode(address);
        }
    }

    private static final class Ledger {
        final Memory memory;
        long claimed;

        Ledger(Memory memory) {
            this.memory = memory;
        }

        void add(long size) {
            long before = Math.max(claimed, memory.capacity);
            claimed += size;
            MemoryBudget.countedTwice(Math.max(claimed, memory.capacity) - before);
        }
    }

    private final Ledger ledger;

    /** The claim on another part of the same composite. */
    private final @Nullable SharedOutput next;

    private int size;

    private SharedOutput(Memory memory, int size, @Nullable SharedOutput next) {
        this.size = size;
        this.next = next;
        synchronized (LEDGERS) {
            ledger = LEDGERS.computeIfAbsent(memory, Ledger::new);
            ledger.add(size);
        }
    }

    public static boolean matters(ByteBuf bytes) {
        return bytes.readableBytes() >= SHORTEST && bytes.refCnt() > 0;
    }

    /** Null if {@code bytes} is too short to matter. */
    public static @Nullable SharedOutput claim(ByteBuf bytes) {
        if (!matters(bytes)) {
            return null;
        }
        int left = bytes.readableBytes();
        ByteBuf root = Footprints.rootOf(bytes);
        SharedOutput parts = null;
        if (root instanceof CompositeByteBuf whole && whole.capacity() == bytes.capacity()) {
            for (ByteBuf part : whole.decompose(bytes.readerIndex(), left)) {
                if (part.readableBytes() >= SHORTEST) {
                    parts = new SharedOutput(Memory.of(Footprints.rootOf(part)), part.readableBytes(), parts);
                    left -= part.readableBytes();
                }
            }
        }
        return left < SHORTEST ? parts : new SharedOutput(Memory.of(root), left, parts);
    }

    /** Ends the claim, once. */
    @Override
    public void run() {
        synchronized (LEDGERS) {
            for (SharedOutput part = this; part != null; part = part.next) {
                part.ledger.add(-part.size);
                part.size = 0;
                if (part.ledger.claimed == 0) {
                    LEDGERS.remove(part.ledger.memory, part.ledger);
                }
            }
        }
    }

    @Override
    protected void dropped() {
        run();
    }
}
