package io.asyncio;

import io.asyncio.internal.scheduler.AwaitGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The waits: for some of several futures, and for one thing under a timeout. */
final class Waiting {
    private Waiting() {}

    /** Suspends until all are done, one that is done is {@code enough}, or the time is up. */
    static <F extends Future<?>> WaitResult<F> until(
            String call, Collection<? extends F> futures, @Nullable Duration timeout, Predicate<Future<?>> enough) {
        Task<?> task = Task.current(call);
        if (futures.isEmpty()) {
            throw new IllegalArgumentException(call + " was given no futures; check for an empty collection first");
        }
        futures.forEach(task.loop::checkOwns);
        Future<@Nullable Void> signal = task.loop.createFuture();
        Handle timer = timeout == null ? null : task.loop.callLater(timeout, () -> signal.succeed(null));
        Map<F, Waiter> waiters = new LinkedHashMap<>();
        int[] finished = {0};
        for (F future : new LinkedHashSet<>(futures)) {
            Waiter waiter = Waiter.running(task, () -> {
                if (++finished[0] == waiters.size() || enough.test(future)) {
                    signal.succeed(null);
                }
            });
            waiters.put(future, waiter);
            future.addWaiter(waiter);
        }
        try {
            signal.join();
        } finally {
            if (timer != null) {
                timer.cancel();
            }
            waiters.forEach(Future::removeWaiter);
        }
        Set<F> done = new LinkedHashSet<>();
        Set<F> pending = new LinkedHashSet<>();
        waiters.keySet().forEach(future -> (future.isDone() ? done : pending).add(future));
        return new WaitResult<>(Collections.unmodifiableSet(done), Collections.unmodifiableSet(pending));
    }

    static <T extends @Nullable Object> T waitFor(Awaitable<T> awaitable, @Nullable Duration timeout) throws Exception {
        Task<?> task = Task.current("waitFor");
        Body<T, Exception> body = awaitable instanceof Future ? awaitable : checked("waitFor", awaitable);
        if (timeout == null) {
            return body.await();
        }
        if (!timeout.isZero() && !timeout.isNegative()) {
            return Timeout.within(task, timeout, body);
        }
        Future<T> future = awaitable instanceof Future<T> given ? given : task.loop.createTask(body::await);
        if (future.isDone()) {
            return future.result();
        }
        cancelAndWait(task, future);
        try {
            return future.result();
        } catch (CancelledError cancellation) {
            throw Timeout.expiry(task, timeout, cancellation);
        } catch (Exception failure) {
            throw Timeout.mentionExpiry(failure, task, timeout);
        }
    }

    static <T extends @Nullable Object> T race(Collection<? extends Awaitable<? extends T>> parts) throws Exception {
        return Joined.run("race", all -> {
            if (parts.isEmpty()) {
                throw new IllegalArgumentException(
                        "race was given nothing to run; check for an empty collection first");
            }
            EventLoop loop = Gathering.loopOf(parts);
            List<Future<? extends T>> started = new ArrayList<>();
            parts.forEach(part -> started.add(all.add(loop.ensureFuture(part))));
            return all.await(inCompletionOrder(started).next());
        });
    }

    static <F extends Future<?>> Iterator<F> inCompletionOrder(Collection<? extends F> futures) {
        Completions<?> completions = new Completions<>(futures, null);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return completions.hasNext();
            }

            @Override
            @SuppressWarnings("unchecked") // With no timeout, each outcome is one of the futures.
            public F next() {
                return (F) completions.nextDone();
            }
        };
    }

    /** Waits on a second future, so that cancelling the caller does not cancel {@code future} twice. */
    private static void cancelAndWait(Task<?> task, Future<?> future) {
        task.loop.checkOwns(future);
        Future<@Nullable Void> signal = task.loop.createFuture();
        Waiter waiter = Waiter.running(task, () -> signal.succeed(null));
        future.addWaiter(waiter);
        try {
            future.cancel();
            signal.join();
        } finally {
            future.removeWaiter(waiter);
        }
    }

    /** {@code body}, refusing to return a future that it has only started. */
    static <T extends @Nullable Object, X extends Exception> Body<T, X> checked(String call, Body<T, X> body) {
        return () -> {
            try (AwaitGuard guard = new AwaitGuard(call)) {
                return guard.checkWaited(body.await());
            }
        };
    }
}
