package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes the items of a {@link Flow.Publisher} for a task. The signals may come on any thread. */
final class FlowSource<T> implements Flow.Subscriber<T> {
    private final ArrayDeque<T> items = new ArrayDeque<>();
    private Flow.@Nullable Subscription subscription;
    private @Nullable CompletableFuture<Boolean> news;
    private @Nullable Throwable failure;
    private boolean ended;
    private boolean left;

    /** Requested, and not yet taken. */
    private long untaken;

    static <T> void drain(Flow.Publisher<? extends T> publisher, AsyncSequence.Sink<? super T> out) throws Exception {
        Task.current("AsyncSequence.from");
        FlowSource<T> source = new FlowSource<>();
        try {
            publisher.subscribe(source);
            long taken = 0;
            for (T item; (item = source.next(Pull.roomOf(out))) != null; ) {
                out.emit(item);
                Sequences.giveWayAfter(++taken);
            }
        } finally {
            source.leave();
        }
    }

    private @Nullable T next(long room) throws Exception {
        long wanted = Math.max(room, 1);
        if (untaken < wanted) {
            request(wanted - untaken);
        }
        awaitUntil(() -> !items.isEmpty() || ended);
        untaken--;
        synchronized (this) {
            if (items.isEmpty() && failure != null) {
                throw Failures.rethrow(failure);
            }
            return items.poll();
        }
    }

    private void request(long count) throws Exception {
        awaitUntil(() -> subscription != null || ended);
        untaken += count;
        Flow.Subscription open = openSubscription();
        if (open != null) {
            open.request(count);
        }
    }

    private void awaitUntil(BooleanSupplier ready) throws Exception {
        while (true) {
            CompletableFuture<Boolean> next;
            synchronized (this) {
                if (ready.getAsBoolean()) {
                    return;
                }
                next = new CompletableFuture<>();
                news = next;
            }
            Asyncio.await(next);
        }
    }

    private synchronized Flow.@Nullable Subscription openSubscription() {
        return ended ? null : subscription;
    }

    private void leave() {
        Flow.Subscription open;
        synchronized (this) {
            left = true;
            open = openSubscription();
        }
        if (open != null) {
            open.cancel();
        }
    }

    private void signal(Runnable change) {
        CompletableFuture<Boolean> waiter;
        synchronized (this) {
            change.run();
            waiter = news;
            news = null;
        }
        if (waiter != null) {
            waiter.complete(true);
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        requireNonNull(given, "subscription");
        boolean[] taken = {false};
        signal(() -> {
            taken[0] = subscription == null && !left;
            subscription = taken[0] ? given : subscription;
        });
        if (!taken[0]) {
            given.cancel();
        }
    }

    @Override
    public void onNext(T item) {
        requireNonNull(item, "item");
        signal(() -> items.add(item));
    }

    @Override
    public void onError(Throwable thrown) {
        requireNonNull(thrown, "failure");
        signal(() -> {
            failure = thrown;
            ended = true;
        });
    }

    @Override
    public void onComplete() {
        signal(() -> ended = true);
    }
}
