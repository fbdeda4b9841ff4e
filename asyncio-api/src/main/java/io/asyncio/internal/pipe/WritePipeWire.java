package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.jvm.Mailbox;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes to an {@link OutputStream}. A piece is in flight until it is written and flushed. */
public final class WritePipeWire extends BlockingWire implements PipeWire.Writing {
    private static final ByteBuffer END = ByteBuffer.allocate(0);

    /** After an abort, the last piece gets this long to go out. */
    private static final long LAST_WRITE_MILLIS = 250;

    private final Mailbox<ByteBuffer> pieces = new Mailbox<>();
    private Runnable unblock = () -> {};

    /** Unlike a new one, it is in the CPU's cache. An idle pipe leaves it to the collector. */
    private WeakReference<@Nullable ByteBuffer> lastPiece = new WeakReference<>(null);

    private int inFlight;
    private boolean streamClosed;

    /** Set by the thread when a piece has gone. */
    private volatile boolean pieceSent;

    private WritePipeWire(Scheduler scheduler, String name) {
        super(scheduler, name);
    }

    /** One that has started a thread for {@code out}. */
    public static WritePipeWire over(Scheduler scheduler, OutputStream out, String name) {
        WritePipeWire wire = new WritePipeWire(scheduler, name);
        Thread thread = wire.start(out);
        wire.unblock = () -> unblock(thread, out, LAST_WRITE_MILLIS);
        return wire;
    }

    /** From any thread: as {@link #over}, for the JDK's pipe to {@code child}, whose writes nothing can interrupt. */
    static WritePipeWire to(Scheduler scheduler, Process child, String name) {
        WritePipeWire wire = new WritePipeWire(scheduler, name);
        wire.start(child.getOutputStream());
        return wire;
    }

    private Thread start(OutputStream out) {
        return Pools.startThread("asyncio-pipe-writer", () -> pump(out));
    }

    /** Ends the pipe after the piece in flight. Through the thread, so that a piece that arrived counts as sent. */
    @Override
    public void readerIsGone() {
        pieces.add(END);
        if (!isWaiting() && !events.hasQueued()) {
            events.wireEnded(null);
        }
    }

    @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"}) // The pieces are our own.
    private void pump(OutputStream out) {
        try (out) {
            for (ByteBuffer piece; (piece = pieces.take()) != END; ) {
                out.write(piece.array(), 0, piece.position());
                out.flush();
                pieceSent = true;
                post(this::retrySend);
            }
        } catch (Throwable failure) {
            post(() -> ended(failure));
            return;
        }
        post(() -> ended(null));
    }

    @Override
    public void retrySend() {
        if (pieceSent) {
            pieceSent = false;
            inFlight = 0;
            setWaiting(false);
            events.progressed();
        }
    }

    private void ended(@Nullable Throwable failure) {
        streamClosed = true;
        setWaiting(false);
        if (failure != null) {
            events.sendFailed(failure);
        }
        events.wireEnded(failure);
        events.progressed();
    }

    @Override
    public void send(Outbox outbox) {
        int count = outbox.bytesAhead(MAX_CHUNK);
        ByteBuffer piece = emptyPiece(count);
        outbox.takeBytes(count, piece, ByteBuffer::put);
        hand(piece);
    }

    @Override
    public void send(ByteBuffer data) {
        hand(emptyPiece(data.remaining()).put(data));
    }

    private ByteBuffer emptyPiece(int size) {
        ByteBuffer piece = inFlight == 0 ? lastPiece.get() : null;
        if (piece == null || piece.capacity() < size) {
            piece = ByteBuffer.allocate(size);
            lastPiece = new WeakReference<>(piece);
        }
        return piece.clear();
    }

    private void hand(ByteBuffer piece) {
        inFlight = piece.position();
        if (streamClosed) {
            post(() -> ended(null));
        } else {
            setWaiting(true);
            pieces.add(piece);
        }
    }

    /** A stream may write its last bytes, or fail, in its close, so the transport waits for that. */
    @Override
    public boolean finishOutput() {
        if (!streamClosed && !isWaiting()) {
            setWaiting(true);
            pieces.add(END);
        }
        return streamClosed;
    }

    @Override
    void stop(boolean busy) {
        pieces.add(END);
        if (busy) {
            unblock.run();
        }
    }

    @Override
    public long inFlight() {
        return inFlight;
    }
}
