package io.asyncio.netty.internal.buffer;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPromise;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One connection's claim on a buffer that it is sending. Each connection counts such a buffer in full, since the last to
 * hold it keeps all of it alive. The claims take out of the budget's total what is thereby counted twice. Thread-safe.
 */
public final class SharedOutput extends Job {
    /** What keeps a shorter one in a queue weighs too much beside it. */
    private static final int SHORTEST = 16 * 1024;

    private static final IdentityHashMap<ByteBuf, Ledger> LEDGERS = new IdentityHashMap<>();

    private static final class Ledger {
        final ByteBuf root;
        final int capacity;
        long claimed;

        Ledger(ByteBuf root) {
            this.root = root;
            this.capacity = root.capacity();
        }

        void add(long size) {
            long before = Math.max(claimed, capacity);
            claimed += size;
            MemoryBudget.countedTwice(Math.max(claimed, capacity) - before);
        }
    }

    private final Ledger ledger;
    private int size;

    private SharedOutput(Ledger ledger, int size) {
        this.ledger = ledger;
        this.size = size;
        ledger.add(size);
    }

    /** Null if {@code bytes} is too short to matter. */
    public static @Nullable SharedOutput claim(ByteBuf bytes) {
        if (bytes.readableBytes() < SHORTEST || bytes.refCnt() == 0) {
            return null;
        }
        synchronized (LEDGERS) {
            return new SharedOutput(
                    LEDGERS.computeIfAbsent(Footprints.rootOf(bytes), Ledger::new), bytes.readableBytes());
        }
    }

    /** The claim ends with the pass in which {@code written} is done, which is when the connection stops counting it. */
    public static void claimUntil(ChannelPromise written, ByteBuf bytes, Scheduler scheduler) {
        SharedOutput claim = written.isVoid() ? null : claim(bytes);
        if (claim != null) {
            written.addListener(done -> {
                if (scheduler.isHeldHere() && !scheduler.isClosed()) {
                    scheduler.atEndOfPass(claim);
                } else {
                    claim.run();
                }
            });
        }
    }

    /** Ends the claim, once. */
    @Override
    public void run() {
        synchronized (LEDGERS) {
            ledger.add(-size);
            size = 0;
            if (ledger.claimed == 0) {
                LEDGERS.remove(ledger.root, ledger);
            }
        }
    }

    @Override
    protected void dropped() {
        run();
    }
}
