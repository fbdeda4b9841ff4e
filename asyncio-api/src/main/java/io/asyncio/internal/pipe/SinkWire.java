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
        ByteBuffer piece = ByteBuffer.allocate(outbox.bytesAhead(CAPACITY));
        outbox.takeBytes(piece.capacity(), piece, ByteBuffer::put);
        unsent = piece.flip();
        writeUnsent();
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
            writeUnsent();
            events.progressed();
        }
    }

    private void writeUnsent() {
        write(unsent);
        noteProgress();
    }

    /** After a failure the rest stays in flight, so that the transport does not find it flushed before it is told. */
    private void write(ByteBuffer data) {
        try {
            if (!failed) {
                Scratch.of(scheduler).write(pipe, data, CAPACITY);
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
            if (readerIsGone) {
                post(this::endIfIdle);
            }
        }
    }

    /** The child's own children may read on. If none does, the next write fails. */
    @Override
    public void readerIsGone() {
        readerIsGone = true;
        post(this::endIfIdle);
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
