package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.OwnedDriver;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.net.Protocol;
import io.netty.buffer.ByteBuf;

/** What the wires of one loop share. */
public final class WireKit {
    /** How a protocol gets Netty's own buffers. The type of those that want them is public, and so lies above. */
    public interface ZeroCopy {
        /** Returns false, and does nothing, if {@code protocol} takes arrays. */
        boolean deliver(Protocol protocol, ByteBuf data) throws Exception;
    }

    /** One poll reads from every connection before any task can consume, so it needs a limit of its own. */
    private static final long BURST = Math.max(MemoryBudget.LIMIT / 2, 16 << 20);

    final Scheduler scheduler;
    final ZeroCopy zeroCopy;

    /** Small, since a connection whose write has to wait holds all of it. */
    final SpareBuffer spareForWrites = new SpareBuffer(16 * 1024);

    /** Never left in a queue. */
    final SpareBuffer spareForOffers = new SpareBuffer(Wire.MAX_CHUNK);

    final SpareBuffer spareForReads = new SpareBuffer(Wire.MAX_CHUNK);

    private long readLately;

    public WireKit(Scheduler scheduler, ZeroCopy zeroCopy) {
        this.scheduler = scheduler;
        this.zeroCopy = zeroCopy;
        scheduler.resources().atClose(spareForReads::close);
        scheduler.resources().atClose(spareForWrites::close);
        scheduler.resources().atClose(spareForOffers::close);
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    boolean isOnHostsLoop() {
        return !(scheduler.driver() instanceof OwnedDriver);
    }

    void noteRead(int bytes) {
        // Counted afresh from half-way on, so that only a single poll can reach the limit.
        if (readLately <= BURST / 2 && readLately + bytes > BURST / 2) {
            scheduler.soon(() -> readLately = 0);
        }
        readLately += bytes;
    }

    boolean hasReadEnough() {
        return readLately > BURST;
    }
}
