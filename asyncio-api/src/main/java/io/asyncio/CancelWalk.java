package io.asyncio;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes a cancellation down through tasks and gathers to what they wait for, depth first. It keeps its own stack,
 * because a chain of them can be longer than a thread's is deep.
 *
 * <p>As in asyncio, a task counts one request for each path that leads to it, and paths can be exponentially many. But
 * while no task runs, a third visit changes nothing except that count. So after {@link #MOST_VISITS} it stops there.
 */
final class CancelWalk {
    private static final int MOST_VISITS = 64;

    /** A future that passes a cancellation on. */
    interface Relay {
        /** The futures that it goes on to, or null if {@code cancel} does it all. */
        @Nullable
        List<? extends Future<?>> beginCancel();

        /** Follows {@link #beginCancel}, and returns what {@code cancel} is to return. */
        boolean endCancel(boolean accepted, @Nullable String message);

        Visits visits();
    }

    /** How often one relay has been walked through since a task last ran, and what came of the last time. */
    static final class Visits {
        private long epoch;
        private int count;
        private boolean accepted;

        private boolean admit(long now) {
            count = epoch == now ? Math.min(count, MOST_VISITS) + 1 : 1;
            epoch = now;
            return count <= MOST_VISITS;
        }
    }

    private final Relay relay;
    private final Iterator<? extends Future<?>> targets;
    private boolean accepted;

    private CancelWalk(Relay relay, List<? extends Future<?>> targets, long epoch) {
        boolean descends = relay.visits().admit(epoch);
        this.relay = relay;
        this.targets = descends ? targets.iterator() : Collections.emptyIterator();
        this.accepted = !descends && relay.visits().accepted;
    }

    static @Nullable Relay relayOf(@Nullable Future<?> future) {
        return future instanceof Task<?> task ? task.relay() : future instanceof Gathering<?, ?> gather ? gather : null;
    }

    /** Cancels {@code root}, which is pending and not being walked through. */
    static boolean cancel(EventLoop loop, Relay root, @Nullable String message) {
        ArrayDeque<CancelWalk> path = new ArrayDeque<>(2);
        path.push(new CancelWalk(root, requireNonNull(root.beginCancel()), loop.tasks.epoch));
        try {
            while (true) {
                CancelWalk level = path.element();
                if (level.targets.hasNext()) {
                    Future<?> target = level.targets.next();
                    Relay relay = relayOf(target);
                    List<? extends Future<?>> further = relay == null ? null : relay.beginCancel();
                    if (relay == null || further == null) {
                        level.accepted |= target.cancel(message);
                    } else {
                        path.push(new CancelWalk(relay, further, loop.tasks.epoch));
                    }
                } else {
                    boolean accepted = path.pop().end(message);
                    if (path.isEmpty()) {
                        return accepted;
                    }
                    path.element().accepted |= accepted;
                }
            }
        } finally {
            // Empty unless a subclass's cancel threw.
            path.forEach(level -> level.end(message));
        }
    }

    private boolean end(@Nullable String message) {
        relay.visits().accepted = accepted;
        return relay.endCancel(accepted, message);
    }
}
