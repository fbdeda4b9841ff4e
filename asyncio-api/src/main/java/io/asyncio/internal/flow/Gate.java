package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.internal.diagnosis.DroppedWriters;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.UnretrievedFailures;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.internal.transport.Outcome;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.WriteBufferLimits;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The writing side of any stream: it turns a transport's pause, resume and loss into what tasks can wait for. */
public final class Gate {
    private static final long BYTES_PER_TURN = 1 << 20;
    private static final WriteBufferLimits NO_BACKLOG = new WriteBufferLimits(0, 0);

    private final Wakeup changed = new Wakeup();
    private boolean paused;
    private boolean lost;
    private long resumes;
    private long writtenSinceTurn;

    /** How many tasks wait for an empty backlog, and the marks to restore after the last of them. */
    private int flushes;

    private WriteBufferLimits limitsBeforeFlush = WriteBufferLimits.DEFAULT;

    /** What {@code connectionLost} got. */
    private @Nullable Throwable failure;

    /** What reads and writes find if it ended with no failure. Each throw has it as its cause. */
    private @Nullable IOException closure;

    /** This side dropped bytes, and the peer cannot tell. */
    private boolean droppedUnseen;

    private boolean lossForgiven;
    private Runnable lossTold = () -> {};
    private DroppedWriters.@Nullable Watch writers;

    // What the protocol tells

    public void pause() {
        paused = true;
    }

    public void resume() {
        paused = false;
        resumes++;
        changed.wake();
    }

    /** Returns what a read that needs more is to throw, or null if it finds an end. */
    public @Nullable Throwable lose(@Nullable BaseTransport transport, @Nullable Throwable cause) {
        lost = true;
        failure = cause;
        changed.wake();
        AbstractTransport<?> ours = transport == null ? null : transport.unwrap(AbstractTransport.class);
        if (ours == null) {
            return cause;
        }
        Outcome outcome = ours.outcome();
        if (ours instanceof StreamTransport stream) {
            droppedUnseen = outcome.dropped() > 0 && !stream.wire().showsCuts();
            if (cause != null && stream.hasUntoldLoss() && !lossForgiven) {
                UnretrievedFailures untold = requireNonNull(Scheduler.running()).unretrieved();
                var entry =
                        untold.add(this, "A write to " + ours, "Call flush or waitClosed after the last write", cause);
                lossTold = () -> untold.remove(entry);
            }
        }
        if (cause != null || outcome.cutReason() == null) {
            return cause;
        }
        String backlog = outcome.dropped() > 0 ? ", and its backlog of " + outcome.dropped() + " bytes discarded" : "";
        closure = new SocketException("Lost " + ours + ": " + outcome.cutReason() + backlog);
        return closure;
    }

    // What tasks call

    public void noteWritten(long bytes) {
        writtenSinceTurn += bytes;
    }

    /** Suspends while the backlog is over its marks, and for one turn after each MiB. Throws if the connection has ended. */
    public void drain(BaseTransport transport) throws IOException {
        // A transport that has dropped its output tells why a little later.
        if (transport.isClosing() && transport.writeBufferSize() == 0) {
            awaitLoss();
        }
        checkOpen(transport);
        for (long before = resumes; paused && resumes == before; changed.await()) {
            checkOpen(transport);
        }
        if (writtenSinceTurn >= BYTES_PER_TURN) {
            writtenSinceTurn = 0;
            Asyncio.sleep(Duration.ZERO);
        }
    }

    /** Suspends until the kernel has all that was written. */
    public void flush(BaseTransport transport) throws IOException {
        if (flushes++ == 0) {
            limitsBeforeFlush = transport.writeBufferLimits();
        }
        try {
            transport.setWriteBufferLimits(NO_BACKLOG);
            drain(transport);
        } finally {
            if (--flushes == 0 && transport.writeBufferLimits().equals(NO_BACKLOG)) {
                transport.setWriteBufferLimits(limitsBeforeFlush);
            }
        }
    }

    /** Suspends until a write would not add to a backlog, and throws if it would be dropped. */
    public void awaitRoom(BaseTransport transport) throws IOException {
        while (paused && !lost) {
            changed.await();
        }
        if (transport.isClosing()) {
            throw closedFailure(transport);
        }
    }

    /** Suspends until the connection has ended, and throws if it failed, or dropped bytes that the peer cannot miss. */
    public void awaitClosed(BaseTransport transport) throws IOException {
        awaitLoss();
        if (failure != null || droppedUnseen) {
            throw closedFailure(transport);
        }
    }

    public void checkOpen(BaseTransport transport) throws IOException {
        if (lost) {
            throw closedFailure(transport);
        }
    }

    /** A peer that does not take everything is no failure from now on. */
    public void forgiveLoss() {
        lossForgiven = true;
        lossTold.run();
    }

    /** Throws if it was this side that dropped bytes. */
    public void checkNoneDropped(BaseTransport transport) throws IOException {
        if (failure == null && droppedUnseen) {
            throw closedFailure(transport);
        }
    }

    /** For a write to a transport that is closing or closed. */
    public IOException closedFailure(BaseTransport transport) {
        if (failure == null && closure == null) {
            closure = new SocketException("Cannot write to " + transport + ": it is closed");
        }
        return thrown(failure != null ? failure : requireNonNull(closure));
    }

    IOException thrown(Throwable original) {
        if (original != failure && original != closure) {
            // A codec's, whose cause is what its catcher wants.
            return StreamFailures.anew(original, original.getCause() != null ? original.getCause() : original);
        }
        lossTold.run();
        return StreamFailures.anew(original, original);
    }

    /** Whether {@code thrown} only says that this connection has ended. */
    boolean isOwn(Throwable thrown) {
        Throwable original = thrown.getCause();
        return thrown == failure
                || (original != null
                        && (original == failure || original == closure)
                        && Objects.equals(thrown.getMessage(), original.getMessage()));
    }

    private void awaitLoss() {
        while (!lost) {
            changed.await();
        }
    }

    /** Returns what each writer of the connection is to hold on to. Once none does, it is reported if still open. */
    public Object watchWriters(BaseTransport transport) {
        Object token = writers == null ? null : writers.get();
        Scheduler scheduler = Scheduler.running();
        if (token == null) {
            token = new Object();
            writers = scheduler == null ? null : new DroppedWriters.Watch(token, scheduler, transport);
        }
        return token;
    }
}
