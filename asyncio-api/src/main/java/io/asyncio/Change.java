package io.asyncio;

import java.util.LinkedHashSet;
import java.util.Set;

/** Lets tasks wait until the state of one object may have changed. */
final class Change {
    private final Set<Future<Boolean>> waiting = new LinkedHashSet<>();

    void await(String call) {
        Future<Boolean> mine = Task.current(call).loop.createFuture();
        waiting.add(mine);
        try {
            mine.join();
        } finally {
            waiting.remove(mine);
        }
    }

    void announce() {
        waiting.forEach(waiter -> waiter.succeed(true));
    }
}
