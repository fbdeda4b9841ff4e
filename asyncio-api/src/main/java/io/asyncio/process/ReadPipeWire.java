package io.asyncio.process;

import io.asyncio.internal.runtime.Pools;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.ArrayChunk;
import io.asyncio.internal.transport.Outbox;
import io.asyncio.process.StandardStreams.BorrowedInput;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.Semaphore;

/** Reads an {@link InputStream}, one piece for each request, so that a paused transport holds its writer back. */
final class ReadPipeWire extends PipeWire {
    private static final int PIECE = 64 * 1024;

    private final Semaphore requests = new Semaphore(0);
    private Runnable unblock = () -> {};
    private boolean reading;
    private boolean ended;

    /** Its thread is whichever calls {@link #pump}. */
    ReadPipeWire(Scheduler scheduler, String name) {
        super(scheduler, name);
    }

    /** One that has started a thread for {@code in}. */
    static ReadPipeWire over(Scheduler scheduler, InputStream in, String name) {
        ReadPipeWire wire = new ReadPipeWire(scheduler, name);
        Thread thread = Pools.startThread("asyncio-pipe-reader", () -> wire.pump(in));
        wire.unblock = () -> unblock(thread, in, 1);
        return wire;
    }

    /** As {@link #over}, for a stream whose close never blocks, so that it is closed before the transport is lost. */
    static ReadPipeWire overBorrowed(Scheduler scheduler, BorrowedInput in, String name) {
        ReadPipeWire wire = over(scheduler, in, name);
        Runnable interrupt = wire.unblock;
        wire.unblock = () -> {
            in.close();
            interrupt.run();
        };
        return wire;
    }

    /** Serves the loop's requests until the stream or the transport ends. */
    void pump(InputStream in) {
        try (in) {
            byte[] buffer = new byte[PIECE];
            for (int count; awaitRequest() && (count = in.read(buffer)) >= 0; ) {
                byte[] piece = Arrays.copyOf(buffer, count);
                post(() -> received(piece));
            }
        } catch (Throwable failure) {
            post(() -> end(() -> transport.wireEnded(failure)));
            return;
        }
        post(() -> end(transport::eofReceived));
    }

    private boolean awaitRequest() {
        requests.acquireUninterruptibly();
        return !released;
    }

    private void received(byte[] piece) {
        setWaiting(false);
        if (piece.length > 0) {
            transport.received(new ArrayChunk(piece));
            transport.readComplete();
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
        if (busy) {
            unblock.run();
        }
    }

    @Override
    public long inFlight() {
        return 0;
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
    public void send(byte[] data, int offset, int length) {
        throw new IllegalStateException(this + " takes no output");
    }
}
