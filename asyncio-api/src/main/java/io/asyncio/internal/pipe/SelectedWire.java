package io.asyncio.internal.pipe;

import io.asyncio.internal.raw.ChannelWatches;
import io.asyncio.internal.raw.Readiness;
import io.asyncio.internal.scheduler.Scheduler;
import java.nio.channels.SelectableChannel;

/** A wire over one of the {@link SelectablePipes}, which the loop reads or writes itself when the pipe is ready. */
abstract class SelectedWire<C extends SelectableChannel> extends PipeWire {
    final C pipe;

    private final Readiness side;
    private boolean watching;

    SelectedWire(Scheduler scheduler, C pipe, Readiness side, String name) {
        super(scheduler, name);
        this.pipe = pipe;
        this.side = side;
    }

    abstract void ready();

    final boolean isWatching() {
        return watching;
    }

    /** A loop that is closing will not poll again, and ends the transport itself. */
    final void watch(boolean wanted) {
        if (wanted && !watching && !released && !scheduler.isClosed()) {
            ChannelWatches.of(scheduler).addCallback("pipe", pipe, side, this::ready);
            watching = true;
        } else if (!wanted && watching) {
            watching = false;
            ChannelWatches.of(scheduler).removeCallback("pipe", pipe, side);
        }
    }

    @Override
    final void release() {
        try {
            watch(false);
        } finally {
            close(pipe);
        }
    }
}
