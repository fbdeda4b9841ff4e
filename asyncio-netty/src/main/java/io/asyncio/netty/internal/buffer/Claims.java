package io.asyncio.netty.internal.buffer;

import io.asyncio.internal.scheduler.Scheduler;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPromise;
import java.util.HashSet;
import java.util.Set;

/** One connection's claims on the buffers in its channel's queue. Each lasts while the connection counts that buffer. */
public final class Claims {
    private final Scheduler scheduler;
    private final Set<SharedOutput> open = new HashSet<>();

    public Claims(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** The claim ends with the pass in which {@code written} is done. */
    public void addUntil(ChannelPromise written, ByteBuf bytes) {
        SharedOutput claim = written.isVoid() ? null : SharedOutput.claim(bytes);
        if (claim != null) {
            open.add(claim);
            written.addListener(done -> {
                open.remove(claim);
                end(claim);
            });
        }
    }

    public void endAll() {
        open.forEach(SharedOutput::run);
    }

    private void end(SharedOutput claim) {
        if (scheduler.isHeldHere() && !scheduler.isClosed()) {
            scheduler.atEndOfPass(claim);
        } else {
            claim.run();
        }
    }
}
