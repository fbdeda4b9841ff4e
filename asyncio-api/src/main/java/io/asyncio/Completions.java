package io.asyncio;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What {@link Asyncio#asCompleted} returns: one awaitable for each part, giving the next outcome to come. */
final class Completions<T extends @Nullable Object> implements Iterator<Awaitable<T>> {
    private final EventLoop loop;
    private final Map<Future<? extends T>, Waiter> unfinished = new LinkedHashMap<>();
    private final ArrayDeque<Awaitable<? extends T>> outcomes = new ArrayDeque<>();
    private final Set<Future<@Nullable Void>> takers = new LinkedHashSet<>();
    private final @Nullable Handle timer;
    private int left;

    Completions(Collection<? extends Awaitable<? extends T>> awaitables, @Nullable Duration timeout) {
        loop = Gathering.loopOf(awaitables);
        loop.scheduler().checkThread("asCompleted");
        Task<?> caller = Task.currentOrNull();
        for (Awaitable<? extends T> awaitable : awaitables) {
            Future<? extends T> part = loop.ensureFuture(awaitable);
            Waiter waiter = Waiter.running(caller, () -> partDone(part));
            if (unfinished.putIfAbsent(part, waiter) == null) {
                part.addWaiter(waiter);
            }
        }
        left = unfinished.size();
        timer = left == 0 || timeout == null ? null : loop.callLater(timeout, () -> timeOut(timeout));
    }

    @Override
    public boolean hasNext() {
        return left > 0;
    }

    @Override
    public Awaitable<T> next() {
        if (left == 0) {
            throw new NoSuchElementException("asCompleted has given one awaitable for each of its parts");
        }
        left--;
        return this::take;
    }

    private void partDone(Future<? extends T> part) {
        if (unfinished.remove(part) != null) {
            offer(part);
            if (unfinished.isEmpty() && timer != null) {
                timer.cancel();
            }
        }
    }

    private void timeOut(Duration timeout) {
        String message = unfinished.size() + " of the parts of asCompleted were not done after " + timeout;
        unfinished.forEach((part, waiter) -> {
            part.removeWaiter(waiter);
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

    private T take() throws Exception {
        Task.current("An awaitable of asCompleted");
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
        return outcomes.removeFirst().await();
    }
}
