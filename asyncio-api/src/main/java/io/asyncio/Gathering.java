package io.asyncio;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The future of a gather, whose parts of type {@code T} each give an element {@code E}. */
final class Gathering<T extends @Nullable Object, E extends @Nullable Object> extends Combination<List<E>>
        implements CancelWalk.Relay {
    private final List<Future<? extends T>> parts = new ArrayList<>();
    private final boolean failFast;
    private final Function<Future<? extends T>, E> element;
    private CancelWalk.@Nullable Visits visits;
    private int unfinished;
    private boolean cancelRequested;
    private @Nullable String cancelMessage;

    private Gathering(EventLoop loop, boolean failFast, Function<Future<? extends T>, E> element) {
        super(loop);
        this.failFast = failFast;
        this.element = element;
    }

    static <T extends @Nullable Object> Future<List<T>> results(Collection<? extends Awaitable<? extends T>> parts) {
        return new Gathering<T, T>(loopOf(parts), true, Future::value).start(parts);
    }

    static <T extends @Nullable Object> Future<List<Settled<T>>> settled(
            Collection<? extends Awaitable<? extends T>> parts) {
        return new Gathering<T, Settled<T>>(loopOf(parts), false, Gathering::settle).start(parts);
    }

    /** The loop of the futures among {@code parts}, checked before any part is started. */
    static EventLoop loopOf(Collection<? extends Awaitable<?>> parts) {
        EventLoop loop = CurrentLoop.runningOrNull();
        for (Awaitable<?> part : parts) {
            if (requireNonNull(part, "awaitable") instanceof Future<?> future) {
                loop = loop != null ? loop : future.loop;
                loop.checkOwns(future);
            }
        }
        return loop != null ? loop : CurrentLoop.get();
    }

    private static <T extends @Nullable Object> Settled<T> settle(Future<? extends T> part) {
        Throwable exception = exceptionOf(part);
        return new Settled<>(exception == null ? part.value() : null, exception);
    }

    private static @Nullable Throwable exceptionOf(Future<?> part) {
        return part.isCancelled() ? part.cancelledError() : part.retrieveFailure();
    }

    private Future<List<E>> start(Collection<? extends Awaitable<? extends T>> awaitables) {
        loop.scheduler().checkThread("gather");
        Set<Future<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>(awaitables.size()));
        List<Future<?>> alreadyDone = new ArrayList<>();
        for (Awaitable<? extends T> awaitable : awaitables) {
            // The same future twice is awaited once. Equal lambdas may be one object, so each of them runs.
            Future<? extends T> part = loop.ensureFuture(awaitable);
            parts.add(part);
            if (seen.add(part)) {
                unfinished++;
                if (part.isDone()) {
                    alreadyDone.add(part);
                } else {
                    tether.tie(part);
                }
            }
        }
        if (parts.isEmpty()) {
            succeed(List.of());
        }
        alreadyDone.forEach(this::partDone);
        return this;
    }

    @Override
    public void partDone(Future<?> part) {
        unfinished--;
        // It is this future's to pass on, however long the others take. As in asyncio, the first speaks for the rest.
        part.retrieveFailure();
        if (isDone()) {
            return;
        }
        Throwable exception = failFast ? exceptionOf(part) : null;
        if (exception != null) {
            fail(exception);
        } else if (unfinished == 0) {
            List<E> elements = new ArrayList<>(parts.size());
            parts.forEach(each -> elements.add(element.apply(each)));
            if (cancelRequested) {
                fail(new CancelledError(cancelMessage));
            } else {
                succeed(Collections.unmodifiableList(elements));
            }
        }
    }

    @Override
    public boolean cancel(@Nullable String message) {
        loop.scheduler().checkThread("Future.cancel");
        return !isDone() && CancelWalk.cancel(loop, this, message);
    }

    @Override
    void settled() {
        for (int i = 0; unfinished > 0 && i < parts.size(); i++) {
            parts.get(i).failureExpected = true;
        }
        tether.untie();
    }

    @Override
    public CancelWalk.Visits visits() {
        visits = visits != null ? visits : new CancelWalk.Visits();
        return visits;
    }

    @Override
    public @Nullable List<? extends Future<?>> beginCancel() {
        return isDone() ? null : parts;
    }

    @Override
    public boolean endCancel(boolean accepted, @Nullable String message) {
        if (accepted) {
            cancelRequested = true;
            cancelMessage = message;
        }
        return accepted;
    }

    @Override
    String subject() {
        return "gather of " + parts.size();
    }
}
