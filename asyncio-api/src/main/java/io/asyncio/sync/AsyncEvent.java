package io.asyncio.sync;

import io.asyncio.internal.scheduler.LoopBinding;

/** A flag that tasks can wait for. */
public final class AsyncEvent {
    final LoopBinding binding = new LoopBinding();
    final Waiters waiters = new Waiters();
    private boolean set;

    /** An event that is not set. */
    public AsyncEvent() {}

    /** Whether it is set. */
    public boolean isSet() {
        return set;
    }

    /** Sets it, and wakes every waiting task. They go on even if it is cleared before they run. */
    public void set() {
        binding.check("AsyncEvent.set");
        set = true;
        waiters.wakeAll();
    }

    /** Clears it, so that tasks wait again. */
    public void clear() {
        binding.check("AsyncEvent.clear");
        set = false;
    }

    /** Suspends until it is set, unless it is. A cancellation affects no other waiter. */
    public void await() {
        binding.checkInTask("AsyncEvent.await");
        if (!set) {
            waiters.await(waiters.add());
        }
    }

    @Override
    public String toString() {
        return "AsyncEvent[" + (set ? "set" : "clear") + ", " + waiters + "]";
    }
}
