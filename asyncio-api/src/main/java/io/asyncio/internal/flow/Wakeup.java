package io.asyncio.internal.flow;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tasks that wait for the next change of a stream. */
class Wakeup {
    /** A stream stays with its loop until that closes, and looking it up is slow. */
    private @Nullable EventLoop loop;

    private @Nullable Future<Boolean> first;
    private @Nullable Set<Future<Boolean>> others;

    /** Whether a task waits that has not been woken. */
    final boolean isAwaited() {
        return first != null || (others != null && !others.isEmpty());
    }

    /** As {@link #isAwaited}, for a single task, and false from the moment that it is cancelled. */
    final boolean isStillAwaited() {
        return first != null && !first.isDone();
    }

    @SuppressWarnings("ReferenceEquality")
    final void await() {
        if (loop == null || loop.isClosed()) {
            loop = Asyncio.getRunningLoop();
        }
        Future<Boolean> mine = loop.createFuture();
        if (isAwaited()) {
            others = others != null ? others : new LinkedHashSet<>();
            others.add(mine);
        } else {
            first = mine;
        }
        try {
            mine.join();
        } finally {
            if (first == mine) {
                first = null;
            } else if (others != null) {
                others.remove(mine);
            }
        }
    }

    /** Returns whether any task waited. */
    final boolean wake() {
        boolean awaited = isAwaited();
        if (first != null) {
            first.trySetResult(true);
            first = null;
        }
        if (others != null) {
            others.forEach(waiter -> waiter.trySetResult(true));
            others = null;
        }
        return awaited;
    }
}
