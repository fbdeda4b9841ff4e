package io.asyncio;

import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import org.jspecify.annotations.Nullable;

/** The future of an {@link Operation}. */
final class OperationFuture<T extends @Nullable Object> extends Future<T> {
    private final Operation<T> operation;

    OperationFuture(EventLoop loop, Operation<T> operation) {
        super(loop);
        this.operation = operation;
        Scheduler scheduler = loop.scheduler();
        Thread maker = Thread.currentThread();
        operation.whenComplete((result, failure) -> {
            if (scheduler.isHeldHere() || (Thread.currentThread() == maker && scheduler.isUsableHere())) {
                settle(result, failure);
            } else {
                scheduler.submit(Job.of(() -> settle(result, failure)));
            }
        });
    }

    private void settle(T result, @Nullable Throwable failure) {
        if (failure == null) {
            if (!succeed(result)) {
                resultDropped(result);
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

    @Override
    void resultDropped(T result) {
        operation.resultDropped(result);
    }

    @Override
    String subject() {
        return operation.subject();
    }
}
