package io.asyncio.sync;

import io.asyncio.CancelledError;
import io.asyncio.internal.scheduler.LoopBinding;
import java.util.function.BooleanSupplier;

/** A lock, with a way to wait for a change in the state that it guards. */
public final class AsyncCondition implements Holdable {
    private final LoopBinding binding = new LoopBinding();
    private final Waiters waiters = new Waiters();
    private final AsyncLock lock;

    /** A condition with a lock of its own. */
    public AsyncCondition() {
        this(new AsyncLock());
    }

    /** A condition on {@code lock}, which other conditions may share. */
    public AsyncCondition(AsyncLock lock) {
        this.lock = lock;
    }

    @Override
    public void acquire() {
        lock.acquire();
    }

    @Override
    public void release() {
        lock.release();
    }

    @Override
    public boolean isLocked() {
        return lock.isLocked();
    }

    /**
     * Releases the lock, suspends until signalled, and takes the lock again. It may wake without cause, so prefer
     * {@link #awaitUntil}. A cancelled task also has the lock again, and its signal goes to another waiter.
     */
    public void await() {
        binding.checkInTask("AsyncCondition.await");
        checkHeld("await");
        lock.release();
        try {
            try {
                waiters.await(waiters.add());
            } finally {
                reacquire();
            }
        } catch (Throwable cancelled) {
            waiters.wakeNext();
            throw cancelled;
        }
    }

    /** Suspends as {@link #await} does until {@code ready} is true, which it tests first: Python's {@code wait_for}. */
    public void awaitUntil(BooleanSupplier ready) {
        binding.checkInTask("AsyncCondition.awaitUntil");
        while (!ready.getAsBoolean()) {
            await();
        }
    }

    /** Wakes the task that has waited longest. The lock must be held. */
    public void signal() {
        signal(1);
    }

    /** Wakes up to {@code count} tasks. The lock must be held. */
    public void signal(int count) {
        binding.check("AsyncCondition.signal");
        checkHeld("signal");
        waiters.wake(count);
    }

    /** Wakes every waiting task. The lock must be held. */
    public void signalAll() {
        signal(Integer.MAX_VALUE);
    }

    /** The caller will release the lock, so no cancellation may keep this from taking it. */
    private void reacquire() {
        CancelledError cancellation = null;
        while (true) {
            try {
                lock.acquire();
                break;
            } catch (CancelledError error) {
                cancellation = error;
            }
        }
        if (cancellation != null) {
            throw cancellation;
        }
    }

    private void checkHeld(String method) {
        if (!lock.isLocked() && !binding.isUnwinding()) {
            throw new IllegalStateException(
                    "AsyncCondition." + method + " needs the lock; call it inside condition.hold(() -> ...)");
        }
    }

    @Override
    public String toString() {
        return "AsyncCondition[" + waiters + ", on " + lock + "]";
    }
}
