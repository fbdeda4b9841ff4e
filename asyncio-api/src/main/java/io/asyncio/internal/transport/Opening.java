package io.asyncio.internal.transport;

import io.asyncio.Action;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The future of something that takes several steps to open. Cancelling it gives up the steps under way, and a result
 * that nobody could take any more is closed.
 */
abstract class Opening<T> extends Future<T> implements Resources.Resource {
    /** A step that is given the result of the one before. What it throws fails the opening. */
    interface Step<V> {
        void accept(V value) throws Exception;
    }

    final LoopIo io;
    private final List<Future<?>> underWay = new ArrayList<>();

    Opening(LoopIo io) {
        super(io.loop());
        this.io = io;
    }

    /** The first step. It runs as a callback, on the loop's thread. */
    abstract void begin() throws Exception;

    final Future<T> start() {
        loop().callSoon(() -> guarded(this::begin));
        io.scheduler().resources().add(this);
        addDoneCallback(done -> {
            underWay.forEach(Future::cancel);
            io.scheduler().resources().remove(this);
        });
        return this;
    }

    /** Runs {@code next} with the result of {@code step}, unless the opening is over by then. */
    final <V> void then(Future<V> step, Step<V> next) {
        then(step, next, this::trySetException, unused -> {});
    }

    /** As the above, with what to do about a failure, and about a result that comes too late. */
    final <V> void then(Future<V> step, Step<V> next, Step<Throwable> onFailure, Consumer<V> onTooLate) {
        underWay.add(step);
        step.addDoneCallback(done -> {
            underWay.remove(step);
            if (step.isCancelled()) {
                return;
            }
            Throwable failure = step.exception();
            if (failure != null) {
                guarded(() -> onFailure.accept(failure));
            } else if (isDone()) {
                onTooLate.accept(step.result());
            } else {
                guarded(() -> next.accept(step.result()));
            }
        });
    }

    final void guarded(Action step) {
        try {
            if (!isDone()) {
                step.run();
            }
        } catch (Throwable failure) {
            trySetException(failure);
        }
    }

    /** Fails with the first address's failure, whose type callers can catch, and the others suppressed. */
    final void failWithAll(List<? extends Throwable> failures) {
        failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
        setException(failures.get(0));
    }

    /** Completes the opening, or closes {@code result} if user code cancelled it meanwhile. */
    final void opened(T result) {
        if (!trySetResult(result)) {
            resultDropped(result);
        }
    }

    @Override
    public final void close() {
        cancel();
    }

    @Override
    public final void terminate(String reason) {
        cancel(reason);
        underWay.forEach(Future::cancel);
    }
}
