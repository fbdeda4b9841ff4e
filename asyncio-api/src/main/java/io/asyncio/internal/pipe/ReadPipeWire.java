package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Reads an {@link InputStream}, one piece for each request, so that a paused transport holds its writer back. */
public final class ReadPipeWire extends PipeWire {
    private static final int PIECE = 64 * 1024;

    private final Semaphore requests = new Semaphore(0);
    private Runnable unblock = () -> {};
    private @Nullable Closeable closeAtOnce;
    private boolean reading;
    private boolean ended;

    /** Its thread comes with {@link #start}. */
    ReadPipeWire(Scheduler scheduler, String name) {
        super(scheduler, name);
    }

    /** One that has started a thread for {@code in}. */
    public static ReadPipeWire over(Scheduler scheduler, InputStream in, String name) {
        ReadPipeWire wire = new ReadPipeWire(scheduler, name);
        wire.start(in);
        return wire;
    }

    /** From any thread, before the wire has a transport. */
    void start(InputStream in) {
        Thread thread = Pools.startThread("asyncio-pipe-reader", () -> pump(in));
        unblock = () -> unblock(thread, in, 1);
        // So that it takes nothing that comes after connectionLost.
        closeAtOnce = in instanceof BorrowedInput ? in : null;
    }

    /** As {@link #start(InputStream)}. A channel's close frees its reader at once, so it is over before the loss is told. */
    void start(FileChannel pipe) {
        Pools.startThread("asyncio-pipe-reader", () -> pump(Channels.newInputStream(pipe)));
        closeAtOnce = pipe;
    }

    private void pump(InputStream in) {
        try (in) {
            byte[] buffer = new byte[PIECE];
            for (int count; awaitRequest() && (count = in.read(buffer)) >= 0; ) {
                byte[] piece = Arrays.copyOf(buffer, count);
                post(() -> received(piece));
            }
        } catch (Throwable failure) {
            post(() -> end(() -> events.wireEnded(failure)));
            return;
        }
        post(() -> end(() -> events.inputEnded(null)));
    }

    private boolean awaitRequest() {
        requests.acquireUninterruptibly();
        return !released;
    }

    private void received(byte[] piece) {
        setWaiting(false);
        if (piece.length > 0) {
            events.received(new ArrayChunk(piece), true);
            events.readComplete();
        }
        setReading(reading);
    }

    private void end(Runnable tell) {
        ended = true;
        setWaiting(false);
        tell.run();
    }

    @Override
    public void setReading(boolean wanted) {
        reading = wanted;
        if (wanted && !isWaiting() && !ended && !released) {
            setWaiting(true);
            requests.release();
        }
    }

    @Override
    void stop(boolean busy) {
        requests.release();
        try {
            if (closeAtOnce != null) {
                closeAtOnce.close();
            }
        } catch (IOException failure) {
            scheduler.report("Could not close " + this, failure);
        }
        if (busy) {
            unblock.run();
        }
    }

    @Override
    public long inFlight() {
        return 0;
    }

    @Override
    public boolean canWrite() {
        return false;
    }

    @Override
    public boolean canShutdownOutput() {
        return false;
    }

    @Override
    public void send(Outbox outbox) {
        throw new IllegalStateException(this + " takes no output");
    }

    @Override
    public void send(ByteBuffer data) {
        throw new IllegalStateException(this + " takes no output");
    }
}
