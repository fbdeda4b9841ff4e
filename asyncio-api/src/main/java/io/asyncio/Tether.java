package io.asyncio;

import static java.util.Objects.requireNonNull;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Tells a combinator when its parts are done. The parts reach the combinator only through this, so one that nobody
 * waits for can be collected. What is then left on the parts goes when the loop next makes a tether.
 */
final class Tether {
    interface Combinator {
        void partDone(Future<?> part);

        /** The task that it works for, for dumps. */
        @Nullable
        Task<?> caller();
    }

    private @Nullable Combinator held;
    private final Slack slack;

    /** Only those of parts that are pending. */
    private @Nullable Tie newest;

    /** It begins slack. */
    Tether(Combinator combinator, EventLoop loop) {
        for (Reference<?> gone; (gone = loop.abandoned.poll()) != null; ) {
            ((Slack) gone).untie();
        }
        slack = new Slack(combinator, loop.abandoned);
    }

    /** Null once it has been collected. */
    @Nullable
    Combinator combinator() {
        return held != null ? held : slack.get();
    }

    void tie(Future<?> part) {
        Tie tie = new Tie(part, newest);
        newest = tie;
        part.addWaiter(tie);
    }

    /** A tight tether keeps its combinator alive. */
    void setTight(boolean tight) {
        held = tight ? combinator() : null;
    }

    /** Leaves the parts that are still pending. */
    void untie() {
        for (Tie tie = newest; tie != null; tie = tie.older) {
            if (tie.part != null) {
                tie.part.removeWaiter(tie);
            }
        }
        newest = null;
    }

    private final class Slack extends WeakReference<Combinator> {
        Slack(Combinator combinator, ReferenceQueue<Object> queue) {
            super(combinator, queue);
        }

        void untie() {
            Tether.this.untie();
        }
    }

    private final class Tie extends Waiter {
        final @Nullable Tie older;

        @Nullable
        Future<?> part;

        Tie(Future<?> part, @Nullable Tie older) {
            this.part = part;
            this.older = older;
        }

        @Override
        protected void run() {
            Future<?> done = requireNonNull(part);
            part = null;
            Combinator target = combinator();
            if (target != null) {
                target.partDone(done);
            }
        }

        @Override
        @Nullable
        Task<?> task() {
            Combinator target = combinator();
            return target == null ? null : target.caller();
        }
    }
}
