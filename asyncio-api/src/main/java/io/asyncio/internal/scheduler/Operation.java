package io.asyncio.internal.scheduler;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Work below the public API that ends later. {@code Asyncio.wrapFuture} gives its future, which follows it with no pass
 * between, in both directions. It may be cancelled by a task, so what depends on it must only schedule work.
 */
public class Operation<T extends @Nullable Object> extends CompletableFuture<T> {
    private volatile @Nullable CancellationException cancellation;

    /** One that has the outcome of {@code work}, which runs now. */
    public static <T> Operation<T> of(Callable<T> work) {
        try {
            Operation<T> done = new Operation<>();
            done.complete(work.call());
            return done;
        } catch (Exception failure) {
            return failed(failure);
        }
    }

    public static <T> Operation<T> failed(Throwable failure) {
        Operation<T> done = new Operation<>();
        done.completeExceptionally(failure);
        return done;
    }

    /** As {@link #whenComplete}, which at each failure would fill in a stack trace for a stage that nobody wants. */
    public final void whenDone(BiConsumer<T, @Nullable Throwable> action) {
        handle((result, failure) -> {
            action.accept(result, failure);
            return this;
        });
    }

    /** Completes it, or drops {@code result} if it was cancelled meanwhile. */
    public final void deliver(T result) {
        if (!complete(result)) {
            resultDropped(result);
        }
    }

    /** Nobody will take the result. One that must be closed overrides this. */
    public void resultDropped(T result) {}

    @Override
    public final boolean cancel(boolean interrupt) {
        return giveUp(null);
    }

    /** Cancels it, with a reason for whoever awaits it. */
    public final boolean giveUp(@Nullable String reason) {
        if (isDone()) {
            return false;
        }
        cancellation = new CancellationException(reason);
        return completeExceptionally(cancellation);
    }

    /** Not for a {@link CancellationException} that user code threw, which is a failure like any other. */
    @Override
    public final boolean isCancelled() {
        return cancellation != null && super.isCancelled();
    }

    /** What this is, for messages. */
    public String subject() {
        return "Future";
    }
}
