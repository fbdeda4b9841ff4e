package io.asyncio.testing;

import io.asyncio.internal.scheduler.Clock;
import java.util.Comparator;
import java.util.PriorityQueue;

/** What the in-memory network has yet to do. It is kept apart from the timers, to run where a real loop polls. */
final class Transit {
    private record Event(long time, long serial, Runnable action) {}

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::serial));
    private final Clock clock;
    private long serials;

    Transit(Clock clock) {
        this.clock = clock;
    }

    long now() {
        return clock.now();
    }

    void at(long time, Runnable action) {
        events.add(new Event(Math.max(time, now()), serials++, action));
    }

    /** When the next event is due, or {@link Clock#NEVER}. */
    long next() {
        Event first = events.peek();
        return first == null ? Clock.NEVER : first.time;
    }

    /** Runs the events that are due, but not those that they add. Returns whether there were any. */
    boolean runDue() {
        long firstAdded = serials;
        boolean ran = false;
        for (Event first; (first = events.peek()) != null && first.time <= now() && first.serial < firstAdded; ) {
            events.remove().action.run();
            ran = true;
        }
        return ran;
    }

    /** An action that runs once, at the earliest of the times that it was set for. */
    final class Alarm {
        private final Runnable action;
        private long due = Clock.NEVER;
        private long settings;

        Alarm(Runnable action) {
            this.action = action;
        }

        void set(long time) {
            if (time < due) {
                due = time;
                long setting = ++settings;
                at(time, () -> {
                    if (setting == settings) {
                        due = Clock.NEVER;
                        action.run();
                    }
                });
            }
        }
    }
}
