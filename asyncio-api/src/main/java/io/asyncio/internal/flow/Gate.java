package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.internal.diagnosis.DroppedWriters;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.UnretrievedFailures;
import io.asyncio.internal.transport.AbstractTransport;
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
    private long writtenSinceDrain;
    private long drainedInPass;
    private long passOfDrain;

    /** How many tasks wait for an empty backlog, and the marks to restore after the last of them. */
    private int flushes;

    private WriteBufferLimits limitsBeforeFlush = WriteBufferLimits.DEFAULT;

    /** What {@code connectionLost} got. */
    private @Nullable Throwable failure;

    /** What reads and writes find if it ended with no failure. Each throw has it as its cause. */
    private @Nullable IOException closure;

    /** The transport, once it is lost. */
    private @Nullable StreamTransport ended;

    private boolean lossTold;

    /** Withdraws the report of a loss. */
    private @Nullable Runnable untold;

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
        if (cause == null && ours.cutReason() != null) {
            String backlog = ours.dropped() > 0 ? ", and its backlog of " + ours.dropped() + " bytes discarded" : "";
            closure = new SocketException("Lost " + ours + ": " + ours.cutReason() + backlog);
        }
        Throwable forReads = cause != null || ours.cutReason() == null ? cause : closure;
        ended = ours instanceof StreamTransport stream ? stream : null;
        noteLoss();
        return forReads;
    }

    /** Has a loss reported that the peer cannot see, unless a task is told of it first. */
    private void noteLoss() {
        Scheduler scheduler = Scheduler.running();
        if (ended != null && ended.hasUntoldLoss() && !lossTold && untold == null && scheduler != null) {
            UnretrievedFailures failures = scheduler.unretrieved();
            String subject = "A write to " + ended;
            var entry =
                    failures.add(this, () -> subject, "Call flush or waitClosed after the last write", original(ended));
            untold = () -> failures.remove(entry);
        }
    }

    private boolean hasDroppedUnseen() {
        return ended != null && ended.dropped() > 0 && !ended.wire().showsCuts();
    }

    // What tasks call

    public void noteWritten(long bytes) {
        writtenSinceDrain += bytes;
        if (lost) {
            noteLoss();
        }
    }

    /** Suspends while the backlog is over its marks, and for one turn after a MiB in one pass. Throws if the connection has ended. */
    public void drain(BaseTransport transport, Scheduler scheduler) throws IOException {
        // A transport that has dropped its output tells why a little later.
        if (transport.isClosing() && transport.writeBufferSize() == 0) {
            awaitLoss();
        }
        checkOpen(transport);
        for (long before = resumes; paused && resumes == before; changed.await()) {
            checkOpen(transport);
        }
        shareTheLoop(scheduler);
    }

    /** A writer whose backlog never grows would otherwise keep the loop, and could not even be cancelled. */
    private void shareTheLoop(Scheduler scheduler) {
        drainedInPass = writtenInPass(scheduler);
        writtenSinceDrain = 0;
        passOfDrain = scheduler.pass();
        if (drainedInPass >= BYTES_PER_TURN) {
            Asyncio.sleep(Duration.ZERO);
        }
    }

    private long writtenInPass(Scheduler scheduler) {
        return writtenSinceDrain + (passOfDrain == scheduler.pass() ? drainedInPass : 0);
    }

    /** Suspends until the kernel has all that was written. */
    public void flush(BaseTransport transport, Scheduler scheduler) throws IOException {
        if (flushes++ == 0) {
            limitsBeforeFlush = transport.writeBufferLimits();
        }
        try {
            transport.setWriteBufferLimits(NO_BACKLOG);
            drain(transport, scheduler);
        } finally {
            if (--flushes == 0 && transport.writeBufferLimits().equals(NO_BACKLOG)) {
                transport.setWriteBufferLimits(limitsBeforeFlush);
            }
        }
    }

    /** Whether {@link #awaitRoom} would not suspend. */
    public boolean hasRoom(Scheduler scheduler) {
        return !paused && writtenInPass(scheduler) < BYTES_PER_TURN;
    }

    /** Suspends until a write would not add to a backlog, and throws if it would be dropped. It shares the loop as {@link #drain} does. */
    public void awaitRoom(BaseTransport transport, Scheduler scheduler) throws IOException {
        shareTheLoop(scheduler);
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
        if (failure != null || hasDroppedUnseen()) {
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
        lossTold = true;
        if (untold != null) {
            untold.run();
        }
    }

    /** Throws if it was this side that dropped bytes. */
    public void checkNoneDropped(BaseTransport transport) throws IOException {
        if (failure == null && hasDroppedUnseen() && requireNonNull(ended).hasBeenCut()) {
            throw closedFailure(transport);
        }
    }

    /** For a write to a transport that is closing or closed. */
    public IOException closedFailure(BaseTransport transport) {
        return thrown(original(transport));
    }

    private Throwable original(BaseTransport transport) {
        if (failure == null && closure == null) {
            closure = new SocketException("Cannot write to " + transport + ": it is closed");
        }
        return failure != null ? failure : requireNonNull(closure);
    }

    @SuppressWarnings("ReferenceEquality")
    IOException thrown(Throwable original) {
        if (original != failure && original != closure) {
            // A codec's, whose cause is what its catcher wants.
            return StreamFailures.anew(original, original.getCause() != null ? original.getCause() : original);
        }
        forgiveLoss();
        return StreamFailures.anew(original, original);
    }

    /** Whether {@code thrown} only says that this connection has ended. */
    @SuppressWarnings("ReferenceEquality")
    boolean isOwn(Throwable thrown) {
        Throwable original = thrown.getCause();
        return thrown == failure
                || (original != null
                        && (original == failure || original == closure)
                        && Objects.equals(thrown.getMessage(), original.getMessage()));
    }

    /** Suspends until the connection has ended, in whatever way. */
    public void awaitLoss() {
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
