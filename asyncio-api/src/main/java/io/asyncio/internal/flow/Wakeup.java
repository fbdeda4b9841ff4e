package io.asyncio.internal.flow;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tasks that wait for the next change of a stream. */
final class Wakeup {
    private @Nullable Future<Boolean> first;
    private @Nullable List<Future<Boolean>> others;

    /** Whether a task waits that has not been woken. */
    boolean isAwaited() {
        return first != null || (others != null && !others.isEmpty());
    }

    void await() {
        Future<Boolean> mine = Asyncio.getRunningLoop().createFuture();
        if (isAwaited()) {
            others = others != null ? others : new ArrayList<>();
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

    void wake() {
        if (first != null) {
            first.trySetResult(true);
            first = null;
        }
        if (others != null) {
            others.forEach(waiter -> waiter.trySetResult(true));
            others = null;
        }
    }
}
