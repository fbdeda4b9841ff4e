package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.raw.Readiness;
import io.asyncio.internal.raw.Scratch;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

/** Writes a child's input. What the pipe has no room for is in flight. */
final class SinkWire extends SelectedWire<Pipe.SinkChannel> implements PipeWire.Writing {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private ByteBuffer unsent = NOTHING;
    private boolean readerIsGone;
    private boolean failed;

    SinkWire(Scheduler scheduler, Pipe.SinkChannel pipe, String name) {
        super(scheduler, pipe, Readiness.WRITE, name);
    }

    @Override
    public void send(Outbox outbox) {
        int count = outbox.bytesAhead(CAPACITY);
        ByteBuffer piece = Scratch.of(scheduler).clear(count);
        outbox.takeBytes(count, piece, ByteBuffer::put);
        send(piece.flip());
    }

    @Override
    public void send(ByteBuffer data) {
        write(data);
        unsent = ByteBuffer.wrap(Chunk.bytesOf(data));
        noteProgress();
    }

    @Override
    void ready() {
        retrySend();
    }

    @Override
    public void retrySend() {
        if (unsent.hasRemaining()) {
            write(unsent);
            noteProgress();
            events.progressed();
        }
    }

    /**
     * One system call, as in CPython, so a long write pauses its writer however fast the child reads. After a failure the
     * rest stays in flight, so that the transport does not find it flushed before it is told.
     */
    private void write(ByteBuffer data) {
        try {
            if (!failed && data.isDirect()) {
                pipe.write(data);
            } else if (!failed) {
                Scratch.of(scheduler).writeOnce(pipe, data, CAPACITY);
            }
        } catch (IOException | OutOfMemoryError failure) {
            failed = true;
            post(() -> {
                events.sendFailed(failure);
                events.wireEnded(failure);
            });
        }
    }

    private void noteProgress() {
        watch(unsent.hasRemaining() && !failed);
        if (!unsent.hasRemaining()) {
            unsent = NOTHING;
            endSoonIfReaderIsGone();
        }
    }

    /** A file that was being sent can end with no further write. */
    @Override
    public void setUnfinished(boolean unfinished) {
        if (!unfinished) {
            endSoonIfReaderIsGone();
        }
    }

    /** The child's own children may read on. If none does, the next write fails. */
    @Override
    public void readerIsGone() {
        readerIsGone = true;
        endIfIdle();
    }

    private void endSoonIfReaderIsGone() {
        if (readerIsGone) {
            post(this::endIfIdle);
        }
    }

    private void endIfIdle() {
        if (!unsent.hasRemaining() && !events.hasQueued()) {
            events.wireEnded(null);
        }
    }

    @Override
    public long inFlight() {
        return unsent.remaining();
    }
}
