package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.raw.Readiness;
import io.asyncio.internal.raw.Scratch;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.nio.channels.Pipe;

/** Reads a child's output. */
final class SourceWire extends SelectedWire<Pipe.SourceChannel> implements PipeWire.Reading {
    private boolean ended;

    SourceWire(Scheduler scheduler, Pipe.SourceChannel pipe, String name) {
        super(scheduler, pipe, Readiness.READ, name);
    }

    @Override
    public void setReading(boolean wanted) {
        watch(wanted && !ended);
    }

    @Override
    public void catchUp() {
        if (isWatching()) {
            ready();
        }
    }

    @Override
    void ready() {
        try {
            Scratch scratch = Scratch.of(scheduler);
            int count = pipe.read(scratch.clear(CAPACITY));
            if (count > 0) {
                events.received(new ArrayChunk(scratch.content()), true);
                events.readComplete();
            } else if (count < 0) {
                stopReading();
                events.inputEnded(null);
            }
        } catch (IOException | OutOfMemoryError failure) {
            stopReading();
            events.wireEnded(failure);
        }
    }

    private void stopReading() {
        ended = true;
        watch(false);
    }
}
