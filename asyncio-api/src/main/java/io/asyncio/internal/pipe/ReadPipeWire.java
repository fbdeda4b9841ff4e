package io.asyncio.internal.pipe;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.Closeable;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Reads an {@link InputStream}, one piece for each request, so that a paused transport holds its writer back. */
public final class ReadPipeWire extends BlockingWire implements PipeWire.Reading {
    private final Semaphore requests = new Semaphore(0);
    private final @Nullable Closeable closeAtOnce;
    private Runnable unblock = () -> {};
    private boolean reading;
    private boolean ended;

    private ReadPipeWire(Scheduler scheduler, String name, @Nullable Closeable closeAtOnce) {
        super(scheduler, name);
        this.closeAtOnce = closeAtOnce;
    }

    /** From any thread: one that has started a thread for {@code in}. */
    public static ReadPipeWire over(Scheduler scheduler, InputStream in, String name) {
        // Closed at once, so that it takes nothing that comes after connectionLost.
        ReadPipeWire wire = new ReadPipeWire(scheduler, name, in instanceof BorrowedInput ? in : null);
        Thread thread = wire.start(in);
        wire.unblock = () -> unblock(thread, in, 1);
        return wire;
    }

    /** Likewise. A channel's close frees its reader at once, so it is over before the loss is told. */
    static ReadPipeWire over(Scheduler scheduler, FileChannel pipe, String name) {
        ReadPipeWire wire = new ReadPipeWire(scheduler, name, pipe);
        wire.start(Channels.newInputStream(pipe));
        return wire;
    }

    private Thread start(InputStream in) {
        return Pools.startThread("asyncio-pipe-reader", () -> pump(in));
    }

    private void pump(InputStream in) {
        try (in) {
            byte[] buffer = new byte[CAPACITY];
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
        if (closeAtOnce != null) {
            close(closeAtOnce);
        }
        if (busy) {
            unblock.run();
        }
    }
}
