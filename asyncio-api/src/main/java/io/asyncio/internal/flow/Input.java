package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.diagnosis.Traces;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.internal.transport.InputHolder;
import io.asyncio.net.BaseTransport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The reading side of any stream: what has ended it, who waits for more, and when its transport is paused. */
public abstract class Input implements InputHolder {
    /** All that was ever taken from it. */
    long consumed;

    private final Wakeup changed = new Wakeup();
    private boolean ended;
    private @Nullable Throwable failure;

    /** A failure that was fed by hand is thrown as it is, as in asyncio. */
    private boolean fedByHand;

    private boolean paused;
    private @Nullable BaseTransport transport;
    private @Nullable AbstractTransport<?> ours;
    private @Nullable Gate gate;

    /** Whether a handler serves the connection, its thread once it has begun, and whether that waits here. */
    private boolean served;

    private @Nullable Thread handler;
    private boolean handlerWaits;

    /** The last thing thrown that means only that input did not come: a cancellation of a wait, or a clean end. */
    private @Nullable Throwable lastOrderly;

    /** Drops what has not been consumed. */
    abstract void clear();

    // What the protocol tells

    public final void attach(BaseTransport attached, @Nullable Gate writingSide) {
        transport = attached;
        gate = writingSide;
        // One that is fed by hand may have any transport.
        ours = writingSide != null || attached instanceof AbstractTransport
                ? attached.unwrap(AbstractTransport.class)
                : null;
        if (ours != null) {
            ours.feed(this);
        }
    }

    public final void end() {
        ended |= failure == null;
        changed.wake();
    }

    /** Null is an end. The first word stands. */
    public final void endBy(@Nullable Throwable cause) {
        if (cause != null && failure == null) {
            failure = cause;
        }
        end();
    }

    public final void failByHand(Throwable cause) {
        failure = cause;
        fedByHand = true;
        changed.wake();
    }

    /** Something that tasks wait for has come. */
    public final void announce() {
        if (changed.isAwaited()) {
            // The task will tell the budget if it leaves anything.
            changed.wake();
        } else {
            tellBudget();
        }
    }

    public final void pause() {
        if (transport != null && !paused) {
            paused = true;
            transport.pauseReading();
        }
    }

    // What tasks call

    public final boolean hasEnded() {
        return ended;
    }

    /** Whether nothing more will come. */
    public final boolean isOver() {
        return ended || failure != null;
    }

    public final @Nullable Throwable failure() {
        return failure;
    }

    public final Gate gate() {
        return requireNonNull(gate);
    }

    /** Suspends until something happens to the stream. Returns false instead if it has ended, and throws if it was cut. */
    public final boolean awaitMore() throws IOException {
        if (ended) {
            return false;
        }
        if (failure != null) {
            throw fedByHand || gate == null ? StreamFailures.fit(Traces.awaitedHere(failure)) : gate.thrown(failure);
        }
        awaitChange();
        return true;
    }

    /** Suspends until something happens to the stream. */
    public final void awaitChange() {
        boolean isHandler = Thread.currentThread() == handler;
        setHandlerWaits(isHandler, true);
        try {
            changed.await();
        } catch (Error cancellation) {
            lastOrderly = isHandler ? cancellation : lastOrderly;
            throw cancellation;
        } finally {
            setHandlerWaits(isHandler, false);
        }
    }

    private void setHandlerWaits(boolean isHandler, boolean waits) {
        if (isHandler && ours != null) {
            handlerWaits = waits;
            ours.handlerMoved();
        } else {
            tellBudget();
        }
    }

    /** Marks {@code thrown} as meaning only that the peer has left, between two messages. */
    public final <X extends IOException> X atCleanEnd(X thrown) {
        lastOrderly = thrown;
        return thrown;
    }

    final void resume() {
        if (paused) {
            paused = false;
            requireNonNull(transport).resumeReading();
        }
    }

    final void tellBudget() {
        if (ours != null) {
            ours.holderChanged();
        }
    }

    // What the session and the transport call

    final void setServed(boolean serving, @Nullable Thread by) {
        served = serving;
        handler = by;
        if (ours != null) {
            ours.handlerMoved();
        }
    }

    final boolean isOrderly(Throwable thrown) {
        return thrown == lastOrderly;
    }

    @Override
    public final long consumed() {
        return consumed;
    }

    @Override
    public final boolean isStarved() {
        return changed.isAwaited();
    }

    @Override
    public final boolean isServed() {
        return served;
    }

    @Override
    public final boolean isMidReply() {
        return served && !handlerWaits;
    }

    @Override
    public final void dropUnread(Throwable cause) {
        clear();
        ended = false;
        endBy(cause);
    }
}
