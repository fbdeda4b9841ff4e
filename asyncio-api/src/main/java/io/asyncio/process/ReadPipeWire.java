package io.asyncio.process;

import io.asyncio.internal.runtime.Pools;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.ArrayChunk;
import io.asyncio.internal.transport.Outbox;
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

    /** Its thread comes with {@link #start}. */
    ReadPipeWire(Scheduler scheduler, String name) {
        super(scheduler, name);
    }

    /** One that has started a thread for {@code in}. */
    static ReadPipeWire over(Scheduler scheduler, InputStream in, String name) {
        ReadPipeWire wire = new ReadPipeWire(scheduler, name);
        wire.start(in);
        return wire;
    }

    /** From any thread, before the wire has a transport. */
    void start(InputStream in) {
        Thread thread = Pools.startThread("asyncio-pipe-reader", () -> pump(in));
        unblock = () -> {
            if (in instanceof BorrowedInput borrowed) {
                // At once, so that it takes nothing that comes after connectionLost.
                borrowed.close();
            }
            unblock(thread, in, 1);
        };
    }

    private void pump(InputStream in) {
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
