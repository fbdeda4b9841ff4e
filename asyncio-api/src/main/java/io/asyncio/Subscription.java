package io.asyncio;

import io.asyncio.internal.scheduler.Foreign;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A loop's one listener on a future of another library's, and the futures that follow it. That future may live for
 * ever and be wrapped again and again, so followers that nobody waits for are held weakly. The first is not, so that a
 * failure is reported even if nobody looks.
 */
final class Subscription<T extends @Nullable Object> extends Job implements BiConsumer<T, @Nullable Throwable> {
    private final EventLoop loop;
    private final Key key;
    private final Foreign<T> foreign;
    private final Thread maker = Thread.currentThread();
    private final List<WeakReference<Follower>> later = new ArrayList<>(0);
    private final Job cancelling = Job.of(this::cancelForeign);
    private @Nullable Follower first;
    private @Nullable Set<Follower> wanted;
    private int pending;
    private int sweepAt = 8;

    private volatile boolean arrived;
    private @Nullable T result;
    private @Nullable Throwable failure;

    /** A foreign future by its identity, since its own {@code hashCode} may change with its state. */
    record Key(Object original) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that && that.original == original;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(original);
        }
    }

    private Subscription(EventLoop loop, Key key, Foreign<T> foreign) {
        this.key = key;
        this.loop = loop;
        this.foreign = foreign;
    }

    static <T extends @Nullable Object> Future<T> follow(EventLoop loop, CompletionStage<T> stage) {
        loop.scheduler().checkThread("wrapFuture");
        return stage instanceof Operation<T> operation
                ? new OperationFuture<>(loop, operation)
                : follow(loop, stage, new Stage<>(stage));
    }

    /** {@code foreign} stands for {@code original}. */
    @SuppressWarnings("unchecked") // A future has one type of result.
    static <T extends @Nullable Object> Future<T> follow(EventLoop loop, Object original, Foreign<T> foreign) {
        Key key = new Key(original);
        Subscription<T> known = (Subscription<T>) listedFor(loop, key);
        if (known != null && !known.arrived) {
            return known.add();
        }
        Subscription<T> made = new Subscription<>(loop, key, foreign);
        Future<T> follower = made.add();
        foreign.listen(made);
        if (!made.arrived) {
            loop.subscriptions.put(key, new WeakReference<>(made));
        }
        return follower;
    }

    private static @Nullable Subscription<?> listedFor(EventLoop loop, Key key) {
        WeakReference<Subscription<?>> entry = loop.subscriptions.get(key);
        return entry == null ? null : entry.get();
    }

    private Follower add() {
        Follower follower = new Follower();
        if (later.size() >= sweepAt) {
            later.removeIf(entry -> isGone(entry.get()));
            sweepAt = 2 * later.size() + 8;
            pending = later.size() + (first == null ? 0 : 1);
        }
        if (pending == 0) {
            later.clear();
            first = follower;
        } else {
            later.add(new WeakReference<>(follower));
        }
        pending++;
        return follower;
    }

    private static boolean isGone(@Nullable Future<?> follower) {
        return follower == null || follower.isDone();
    }

    /** On any thread. */
    @Override
    public void accept(T value, @Nullable Throwable thrown) {
        result = value;
        failure = thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        arrived = true;
        loop.scheduler().runSoonest(this, maker);
    }

    @Override
    protected void run() {
        settle(first);
        for (int i = 0; i < later.size(); i++) {
            settle(later.get(i).get());
        }
        unlist();
    }

    /** Left to the collector, a busy loop's entries would reach the old generation, and take their results along. */
    private void unlist() {
        if (listedFor(loop, key) == this) {
            loop.subscriptions.remove(key);
        }
    }

    @SuppressWarnings("NullAway") // With no failure, the result is the foreign future's own.
    private void settle(@Nullable Follower follower) {
        if (follower != null && failure == null) {
            follower.succeed(result);
        } else if (follower != null && failure instanceof CancellationException) {
            // Nobody cancelled the task that waits, so to it this is a failure.
            follower.failQuietly(failure);
        } else if (follower != null) {
            follower.fail(failure);
        }
    }

    @Override
    protected boolean isRepeatable() {
        return true;
    }

    private void cancelForeign() {
        if (!arrived) {
            if (pending == 0 && foreign.stopListening()) {
                unlist();
            }
            foreign.cancel();
        }
    }

    private final class Follower extends Dependent<T> {
        Follower() {
            super(Subscription.this.loop);
        }

        @Override
        void setWanted(boolean now) {
            if (now && this != first) {
                wanted = wanted != null ? wanted : new HashSet<>();
                wanted.add(this);
            } else if (wanted != null) {
                wanted.remove(this);
            }
        }

        @Override
        void settled() {
            setWanted(false);
            first = this == first ? null : first;
            pending--;
            if (isCancelled()) {
                loop.scheduler().enqueue(cancelling);
            }
        }
    }

    private record Stage<T extends @Nullable Object>(CompletionStage<T> stage) implements Foreign<T> {
        @Override
        public void listen(BiConsumer<T, @Nullable Throwable> listener) {
            stage.whenComplete(listener);
        }

        @Override
        public boolean stopListening() {
            return false;
        }

        @Override
        public void cancel() {
            try {
                if (stage instanceof java.util.concurrent.Future<?> cancellable) {
                    // CompletableFuture ignores the flag; the JDK's HTTP client needs it in order to stop.
                    cancellable.cancel(true);
                }
            } catch (UnsupportedOperationException minimalStage) {
                // Such a stage cannot be cancelled, so it runs on.
            }
        }
    }
}
