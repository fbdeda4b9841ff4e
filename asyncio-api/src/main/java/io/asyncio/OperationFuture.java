package io.asyncio;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import org.jspecify.annotations.Nullable;

/** The future of an {@link Operation}. */
final class OperationFuture<T extends @Nullable Object> extends Future<T> {
    private final Operation<T> operation;

    OperationFuture(EventLoop loop, Operation<T> operation) {
        super(loop);
        this.operation = operation;
        Thread maker = Thread.currentThread();
        operation.whenDone((result, failure) ->
                loop.scheduler().runSoonest(Job.repeatable(() -> settle(result, failure)), maker));
    }

    private void settle(T result, @Nullable Throwable failure) {
        if (failure == null) {
            if (!succeed(result)) {
                operation.resultDropped(result);
            }
        } else if (operation.isCancelled()) {
            markCancelled(failure.getMessage());
        } else {
            fail(failure);
        }
    }

    @Override
    public boolean cancel(@Nullable String message) {
        boolean cancelled = super.cancel(message);
        operation.giveUp(message);
        return cancelled;
    }

    /** Its other waiters are all in the loop's queue by now, and one of them may take the result. */
    @Override
    void resultMissed() {
        loop.scheduler().submitOrElse(this::dropUntaken, this::dropUntaken);
    }

    private void dropUntaken() {
        if (!wasResultTaken()) {
            operation.resultDropped(value());
        }
    }

    @Override
    String subject() {
        return operation.subject();
    }
}
