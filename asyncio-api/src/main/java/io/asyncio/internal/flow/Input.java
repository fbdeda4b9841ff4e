package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.diagnosis.Traces;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.internal.transport.InputHolder;
import io.asyncio.net.BaseTransport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The reading side of any stream: what has ended it, who waits for more, and when its transport is paused. */
public abstract class Input extends Wakeup implements InputHolder {
    /** All that was ever taken from it. */
    long consumed;

    private boolean ended;
    private @Nullable Throwable failure;

    /** A failure that was fed by hand is thrown as it is, as in asyncio. */
    private boolean fedByHand;

    private boolean paused;
    private @Nullable BaseTransport transport;
    private @Nullable AbstractTransport<?> ours;
    private @Nullable Gate gate;

    private Handler doing = Handler.NONE;
    private @Nullable Thread handler;

    /** Whether the transport was last told of anything to count. */
    private boolean counted;

    /** The last thing thrown that means only that input did not come: a cancellation of a wait, or a clean end. */
    private @Nullable Throwable lastOrderly;

    /** The memory that it takes. */
    abstract long footprint();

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
        wake();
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
        wake();
    }

    /** Something that tasks wait for has come. */
    public final void announce() {
        // A task will tell the budget itself, if it leaves anything.
        if (!wake()) {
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

    public final boolean isPaused() {
        return paused;
    }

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
        tell(isHandler ? Handler.AWAITS_INPUT : doing);
        try {
            await();
        } catch (Error cancellation) {
            lastOrderly = isHandler ? cancellation : lastOrderly;
            throw cancellation;
        } finally {
            tell(isHandler ? Handler.BUSY : doing);
        }
    }

    /** Marks {@code thrown} as meaning only that the peer has left, which is no failure of a handler. */
    public final <X extends IOException> X asPeerLeaving(X thrown) {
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
        tell(doing);
    }

    private void tell(Handler next) {
        long held = footprint();
        if (ours != null && (next != doing || counted || held >= LEAST_COUNTED)) {
            doing = next;
            counted = held >= LEAST_COUNTED;
            ours.holderChanged(next, counted ? held : 0);
        }
    }

    // What the session and the transport call

    /** {@code by} is the handler's thread, once it has begun. */
    final void setServed(boolean serving, @Nullable Thread by) {
        handler = by;
        tell(serving ? Handler.BUSY : Handler.NONE);
    }

    @SuppressWarnings("ReferenceEquality")
    final boolean isOrderly(Throwable thrown) {
        return thrown == lastOrderly;
    }

    @Override
    public final long consumed() {
        return consumed;
    }

    @Override
    public final boolean isStarved() {
        return isAwaited();
    }

    @Override
    public final void dropUnread(Throwable cause) {
        clear();
        tellBudget();
        ended = false;
        endBy(cause);
    }
}
