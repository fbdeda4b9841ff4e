package io.asyncio.sync;

import io.asyncio.internal.scheduler.LoopBinding;

/** Mutual exclusion across suspensions. It is fair, and not reentrant: a task that takes it twice waits for ever. */
public final class AsyncLock implements Holdable {
    private final LoopBinding binding = new LoopBinding();
    private final Waiters waiters = new Waiters();
    private boolean locked;

    /** A lock that is free. */
    public AsyncLock() {}

    @Override
    public void acquire() {
        binding.checkInTask("AsyncLock.acquire");
        if (locked || waiters.hasLive()) {
            try {
                waiters.await(waiters.add());
            } catch (Throwable cancelled) {
                // The turn may have been this task's; the next must not miss it.
                if (!locked) {
                    waiters.wakeHead();
                }
                throw cancelled;
            }
        }
        locked = true;
    }

    @Override
    public void release() {
        binding.check("AsyncLock.release");
        if (!locked && !binding.isUnwinding()) {
            throw new IllegalStateException("This AsyncLock is not held; use hold(() -> ...) to pair the calls");
        }
        locked = false;
        waiters.wakeHead();
    }

    @Override
    public boolean isLocked() {
        return locked;
    }
}
