package io.asyncio;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Tasks that wait, in order, for one condition. Only the first is woken, and it wakes the next as it leaves. */
final class WaitingLine {
    private static final class Place {
        Future<Boolean> turn;

        Place(Future<Boolean> turn) {
            this.turn = turn;
        }
    }

    private final Set<Place> places = new LinkedHashSet<>();
    private final BooleanSupplier condition;

    WaitingLine(BooleanSupplier condition) {
        this.condition = condition;
    }

    /** Suspends until the condition holds. */
    void await(String call) {
        if (condition.getAsBoolean()) {
            return;
        }
        EventLoop loop = Task.current(call).loop;
        Place mine = new Place(loop.createFuture());
        places.add(mine);
        try {
            mine.turn.join();
            while (!condition.getAsBoolean()) {
                mine.turn = loop.createFuture();
                mine.turn.join();
            }
        } finally {
            places.remove(mine);
            if (condition.getAsBoolean()) {
                announce();
            }
        }
    }

    /** The condition may have come to hold. */
    void announce() {
        if (!places.isEmpty()) {
            places.iterator().next().turn.succeed(true);
        }
    }
}
