package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.net.BaseProtocol;
import io.asyncio.net.ProtocolFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Something that takes several steps to open: a socket, a server, a pipe or a child. Cancelling it gives up the steps
 * under way, and a result that nobody could take any more is closed.
 */
public abstract class Opening<T> extends Operation<T> implements Resources.Resource {
    /** A step that is given the result of the one before. What it throws fails the opening. */
    protected interface Step<V> {
        void accept(V value) throws Exception;
    }

    protected final Scheduler scheduler;

    private final Variables variables;
    private final List<Operation<?>> underWay = new ArrayList<>(0);
    private boolean over;

    protected Opening(Scheduler scheduler) {
        this(scheduler, scheduler.copyVariables());
    }

    Opening(Scheduler scheduler, Variables variables) {
        this.scheduler = scheduler;
        this.variables = variables;
    }

    /** The first step. Like the others, it runs as a callback, on the loop's thread. */
    protected abstract void begin() throws Exception;

    /** It has failed or was cancelled, perhaps before it began: frees what it has. */
    protected void abandon() {}

    /** Begins in the next pass. */
    public final Operation<T> start() {
        register();
        scheduler.soon(() -> guarded(this, Opening::begin));
        return this;
    }

    final void register() {
        scheduler.resources().add(this);
        whenDone((result, failure) -> {
            if (isCancelled()) {
                scheduler.soon(this::cleanUp);
            }
        });
    }

    private void cleanUp() {
        if (!over) {
            over = true;
            List.copyOf(underWay).forEach(step -> step.cancel(false));
            if (isCompletedExceptionally()) {
                abandon();
            }
            scheduler.resources().remove(this);
        }
    }

    /** Runs {@code next} with the result of {@code step}, unless the opening is over by then. */
    protected final <V> void then(Operation<V> step, Step<V> next) {
        then(step, next, this::completeExceptionally);
    }

    protected final <V> void then(Operation<V> step, Step<V> next, Step<Throwable> onFailure) {
        underWay.add(step);
        step.whenDone((result, failure) -> scheduler.soon(() -> {
            underWay.remove(step);
            if (failure != null) {
                guarded(failure, onFailure);
            } else if (isDone()) {
                step.resultDropped(result);
            } else {
                guarded(result, next);
            }
        }));
    }

    final <V> void guarded(V value, Step<V> step) {
        Variables previous = scheduler.enter(variables);
        try {
            if (!isDone()) {
                step.accept(value);
            }
        } catch (Throwable failure) {
            completeExceptionally(failure);
        } finally {
            scheduler.exit(previous);
        }
        if (isDone()) {
            cleanUp();
        }
    }

    protected static <P extends BaseProtocol> P create(ProtocolFactory<P> factory) throws Exception {
        return requireNonNull(factory.create(), "The protocol factory returned null");
    }

    /** Fails with the first address's failure, whose type callers can catch, and the others suppressed. */
    final void failWithAll(List<? extends Throwable> failures) {
        failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
        completeExceptionally(failures.get(0));
    }

    @Override
    public final void close() {
        giveUp(null);
    }

    @Override
    public final void terminate(String reason) {
        giveUp(reason);
        cleanUp();
    }
}
