package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.OwnedDriver;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.net.Protocol;
import io.asyncio.netty.internal.buffer.ShortReads;
import io.asyncio.netty.internal.buffer.SpareBuffer;
import io.asyncio.netty.internal.buffer.Staging;
import io.asyncio.netty.internal.loop.NettyDriver;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;

/** What the wires of one loop share. */
public final class WireKit {
    /** How a protocol gets Netty's own buffers. The type of those that want them is public, and so lies above. */
    public interface ZeroCopy {
        /** Returns false, and does nothing, if {@code protocol} takes arrays. */
        boolean deliver(Protocol protocol, ByteBuf data) throws Exception;
    }

    /** So that only one poll's input can reach the burst. Were it rare, the JVM would compile the read path anew when it came. */
    private static final long RECOUNT_AFTER = 1 << 20;

    private static final int SMALL_READ = 4096;

    final Scheduler scheduler;
    final ZeroCopy zeroCopy;

    /** Small, since a connection whose write has to wait holds all of it. */
    private final SpareBuffer spareForWrites = new SpareBuffer(16 * 1024);

    final Staging staging = new Staging();
    final SpareBuffer spareForReads = new SpareBuffer(Wire.MAX_CHUNK);
    final ShortReads shortReads = new ShortReads();

    /** Small too, since TLS holds all of it for the sake of half a record. */
    final SpareBuffer spareForRecords = new SpareBuffer(ShortReads.CAPACITY);

    private byte @Nullable [] spareForBatches;
    private boolean lentToBatch;

    private long readLately;
    private long evictedBefore = MemoryBudget.evictedBytes();
    private boolean recountDue;

    public WireKit(Scheduler scheduler, ZeroCopy zeroCopy) {
        this.scheduler = scheduler;
        this.zeroCopy = zeroCopy;
        scheduler.resources().atClose(spareForReads::close);
        scheduler.resources().atClose(shortReads::close);
        scheduler.resources().atClose(spareForRecords::close);
        scheduler.resources().atClose(spareForWrites::close);
        scheduler.resources().atClose(staging::close);
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** For output that no foreign handler will see. */
    ByteBuf lendForWrite(ByteBufAllocator allocator, int size) {
        ByteBuf spare = spareForWrites.lend(allocator, size);
        return spare != null ? spare : allocator.ioBuffer(size);
    }

    /** An array that is likely to be in the CPU's cache, or null while another batch has it. */
    byte @Nullable [] lendToBatch() {
        if (lentToBatch) {
            return null;
        }
        spareForBatches = spareForBatches != null ? spareForBatches : new byte[Batch.CAPACITY];
        lentToBatch = true;
        return spareForBatches;
    }

    @SuppressWarnings("ReferenceEquality")
    void takeBackFromBatch(byte[] array) {
        lentToBatch &= array != spareForBatches;
    }

    void expectClose(Channel channel) {
        if (scheduler.driver() instanceof NettyDriver driver) {
            driver.expectClose(channel);
        }
    }

    boolean isOnHostsLoop() {
        return !(scheduler.driver() instanceof OwnedDriver);
    }

    void noteRead(int bytes, EventLoop netty) {
        readLately += bytes;
        if (!recountDue && (readLately > RECOUNT_AFTER || evictedLately() > 0)) {
            // Only those that are victims by now are sure to be closed in the next pass.
            long evicted = MemoryBudget.evictedBytes();
            scheduler.soon(() -> scheduler.atEndOfPass(Job.of(() -> recount(netty, evicted))));
            recountDue = true;
        }
    }

    /** Behind Netty's own tasks, in which a closed channel's decoders let go. On a busy loop those lag far behind. */
    private void recount(EventLoop netty, long evicted) {
        if (!netty.isShuttingDown()) {
            netty.execute(() -> {
                readLately = 0;
                evictedBefore = evicted;
                recountDue = false;
            });
        }
    }

    /** What the budget has written off, and may not be free yet. */
    private long evictedLately() {
        return MemoryBudget.evictedBytes() - evictedBefore;
    }

    int largestRead() {
        return hasReadEnough() ? SMALL_READ : MemoryBudget.largestRead();
    }

    private boolean hasReadEnough() {
        return (readLately > RECOUNT_AFTER && readLately > MemoryBudget.burst())
                || evictedLately() > MemoryBudget.LIMIT / 4;
    }
}
