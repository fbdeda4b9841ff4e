package io.asyncio;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What {@link Asyncio#asCompleted} returns: one awaitable for each part, giving the next outcome to come. */
final class Completions<T extends @Nullable Object> implements Iterator<Awaitable<T>>, Tether.Combinator {
    private final EventLoop loop;
    /** Never tight: a loop that is left early tells nobody, so only whoever iterates keeps this. */
    private final Tether tether;

    private final @Nullable Task<?> caller = Task.currentOrNull();
    private final IdentityHashMap<Future<?>, Future<? extends T>> unfinished = new IdentityHashMap<>();
    private final ArrayDeque<Awaitable<? extends T>> outcomes = new ArrayDeque<>();
    private final Set<Future<@Nullable Void>> takers = new LinkedHashSet<>();
    private final @Nullable Handle timer;
    private int left;

    Completions(Collection<? extends Awaitable<? extends T>> awaitables, @Nullable Duration timeout) {
        loop = Gathering.loopOf(awaitables);
        loop.scheduler().checkThread("asCompleted");
        tether = new Tether(this, loop);
        for (Awaitable<? extends T> awaitable : awaitables) {
            Future<? extends T> part = loop.ensureFuture(awaitable);
            if (unfinished.putIfAbsent(part, part) == null) {
                tether.tie(part);
            }
        }
        left = unfinished.size();
        timer = left == 0 || timeout == null ? null : loop.callLater(timeout, alarm(tether, timeout));
    }

    private static Action alarm(Tether tether, Duration timeout) {
        return () -> {
            if (tether.combinator() instanceof Completions<?> completions) {
                completions.timeOut(timeout);
            }
        };
    }

    @Override
    public @Nullable Task<?> caller() {
        return caller;
    }

    @Override
    public boolean hasNext() {
        return left > 0;
    }

    @Override
    public Awaitable<T> next() {
        if (left == 0) {
            throw new NoSuchElementException("Each of the parts has been given already");
        }
        left--;
        return this::take;
    }

    @Override
    public void partDone(Future<?> done) {
        Future<? extends T> part = unfinished.remove(done);
        if (part != null) {
            offer(part);
            if (unfinished.isEmpty() && timer != null) {
                timer.cancel();
            }
        }
    }

    private void timeOut(Duration timeout) {
        String message = unfinished.size() + " of the parts of asCompleted were not done after " + timeout;
        tether.untie();
        unfinished.keySet().forEach(part -> {
            offer(() -> {
                throw new TimeoutException(message);
            });
        });
        unfinished.clear();
    }

    private void offer(Awaitable<? extends T> outcome) {
        outcomes.add(outcome);
        wakeTaker();
    }

    private void wakeTaker() {
        for (Iterator<Future<@Nullable Void>> each = takers.iterator(); each.hasNext(); ) {
            Future<@Nullable Void> taker = each.next();
            each.remove();
            if (taker.succeed(null)) {
                return;
            }
        }
    }

    /** Suspends until the next part is done. A cancelled call does not count. */
    Awaitable<? extends T> nextDone() {
        next();
        try {
            return awaitOutcome("inCompletionOrder");
        } catch (Throwable cancelled) {
            left++;
            throw cancelled;
        }
    }

    private T take() throws Exception {
        return awaitOutcome("An awaitable of asCompleted").await();
    }

    private Awaitable<? extends T> awaitOutcome(String call) {
        Task.current(call);
        while (outcomes.isEmpty()) {
            Future<@Nullable Void> taker = loop.createFuture();
            takers.add(taker);
            try {
                taker.join();
            } catch (Throwable cancelled) {
                takers.remove(taker);
                if (taker.hasResult() && !outcomes.isEmpty()) {
                    wakeTaker();
                }
                throw cancelled;
            }
        }
        return outcomes.removeFirst();
    }
}
