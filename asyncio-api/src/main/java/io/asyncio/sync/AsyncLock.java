package io.asyncio.sync;

import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.internal.scheduler.TaskThread;
import org.jspecify.annotations.Nullable;

/** Mutual exclusion across suspensions. It is fair, and not reentrant: a task that takes it twice gets an error. */
public final class AsyncLock implements Holdable {
    private final LoopBinding binding = new LoopBinding();
    private final Waiters waiters = new Waiters();

    /** The task that took it, or null while it is free. */
    private @Nullable TaskThread holder;

    /** A lock that is free. */
    public AsyncLock() {}

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void acquire() {
        TaskThread task = binding.checkInTask("AsyncLock.acquire");
        if (holder == task) {
            throw new IllegalStateException(
                    "Task '" + task.body().name() + "' holds this AsyncLock already, and would"
                            + " wait for itself. Take it once; for a permit that others give back, use AsyncSemaphore.bounded(1)");
        }
        if (isLocked() || waiters.hasLive()) {
            try {
                waiters.await(waiters.add());
            } catch (Throwable cancelled) {
                // The turn may have been this task's; the next must not miss it.
                if (!isLocked()) {
                    waiters.wakeHead();
                }
                throw cancelled;
            }
        }
        holder = task;
    }

    @Override
    public void release() {
        binding.check("AsyncLock.release");
        if (!isLocked() && !binding.isUnwinding()) {
            throw new IllegalStateException("This AsyncLock is not held; use hold(() -> ...) to pair the calls");
        }
        holder = null;
        waiters.wakeHead();
    }

    @Override
    public boolean isLocked() {
        return holder != null;
    }

    @Override
    public String toString() {
        return "AsyncLock["
                + (holder == null ? "free" : "held by '" + holder.body().name() + "'") + ", " + waiters + "]";
    }
}
