package io.asyncio.sync;

import java.util.Locale;
import java.util.concurrent.BrokenBarrierException;

/** Holds tasks until a fixed number have come, lets them all go, and fills again. */
public final class AsyncBarrier {
    private enum State {
        FILLING,
        DRAINING,
        RESETTING,
        BROKEN
    }

    private final AsyncCondition changed = new AsyncCondition();
    private final int parties;
    private State state = State.FILLING;
    private int inside;

    /** A barrier for {@code parties} tasks. */
    public AsyncBarrier(int parties) {
        if (parties < 1) {
            throw new IllegalArgumentException("An AsyncBarrier needs 1 party or more, not " + parties);
        }
        this.parties = parties;
    }

    /**
     * Suspends until all parties have come, and returns how many were waiting before this one. A cancelled task leaves
     * the barrier, which is not broken by that.
     *
     * @throws BrokenBarrierException if the barrier is aborted, or is reset while this task waits
     */
    public int await() throws BrokenBarrierException {
        return changed.hold(() -> {
            changed.awaitUntil(() -> !isEmptying());
            checkIntact();
            int index = inside++;
            try {
                if (inside == parties) {
                    moveTo(State.DRAINING);
                } else {
                    changed.awaitUntil(() -> state != State.FILLING);
                    checkIntact();
                }
                return index;
            } finally {
                if (--inside == 0) {
                    moveTo(isEmptying() ? State.FILLING : state);
                }
            }
        });
    }

    /** Empties and repairs it; waiting tasks fail. It may suspend briefly, and if cancelled there changes nothing. */
    public void reset() {
        changed.hold(() -> moveTo(inside > 0 ? State.RESETTING : State.FILLING));
    }

    /** Breaks it until a reset; waiting tasks fail. It may suspend briefly, and if cancelled there changes nothing. */
    public void abort() {
        changed.hold(() -> moveTo(State.BROKEN));
    }

    /** How many tasks it takes to pass. */
    public int parties() {
        return parties;
    }

    /** How many tasks wait while it fills. */
    public int waitingCount() {
        return state == State.FILLING ? inside : 0;
    }

    /** Whether it was aborted and not reset. */
    public boolean isBroken() {
        return state == State.BROKEN;
    }

    private boolean isEmptying() {
        return state == State.DRAINING || state == State.RESETTING;
    }

    private void moveTo(State next) {
        state = next;
        changed.signalAll();
    }

    private void checkIntact() throws BrokenBarrierException {
        if (state == State.BROKEN || state == State.RESETTING) {
            throw new BrokenBarrierException(
                    "This AsyncBarrier of " + parties + " parties was " + (isBroken() ? "aborted" : "reset"));
        }
    }

    @Override
    public String toString() {
        return "AsyncBarrier[" + state.name().toLowerCase(Locale.ROOT) + ", " + waitingCount() + " of " + parties
                + " waiting]";
    }
}
