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
    private final Object original;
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

    private Subscription(EventLoop loop, Object original, Foreign<T> foreign) {
        this.original = original;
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
        Subscription<T> known = (Subscription<T>) listedFor(loop, original);
        if (known != null && known.original == original && !known.arrived) {
            return known.add();
        }
        Subscription<T> made = new Subscription<>(loop, original, foreign);
        Future<T> follower = made.add();
        foreign.listen(made);
        if (!made.arrived) {
            loop.subscriptions.put(original, new WeakReference<>(made));
        }
        return follower;
    }

    private static @Nullable Subscription<?> listedFor(EventLoop loop, Object original) {
        WeakReference<Subscription<?>> entry = loop.subscriptions.get(original);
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
        if (listedFor(loop, original) == this) {
            loop.subscriptions.remove(original);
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
