package io.asyncio;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The operators of {@link AsyncSequence} that need more than a line. */
final class Sequences {
    private static final int ITEMS_PER_TURN = 1024;

    private Sequences() {}

    /** Unwinds a generator. It is an {@code Error} so that {@code catch (Exception e)} lets it through. */
    static final class EnoughError extends Error {
        EnoughError() {
            super("The consumer of this sequence has had enough", null, true, false);
        }
    }

    static void checkAtLeast(int least, String method, long given) {
        if (given < least) {
            throw new IllegalArgumentException(
                    "AsyncSequence." + method + " needs " + least + " or more, not " + given);
        }
    }

    static <T> T checkItem(@Nullable T item) {
        return requireNonNull(item, "An AsyncSequence has no null items; use Optional, or filter first");
    }

    /** Suspends now and then, since a publisher or subscriber that is always ready would keep the loop. */
    static void giveWayAfter(long items) {
        if (items % ITEMS_PER_TURN == 0) {
            Asyncio.sleep(Duration.ZERO);
        }
    }

    static <T> void buffer(AsyncSequence<T> source, int size, AsyncSequence.Sink<? super T> out) throws Exception {
        try (Pull<T> items = new Pull<>(source, size)) {
            for (T item; (item = items.next()) != null; ) {
                out.emit(item);
            }
        }
    }

    static <T, R> void mapConcurrent(
            AsyncSequence<T> source, int limit, Step<? super T, ? extends R> step, AsyncSequence.Sink<? super R> out)
            throws Exception {
        Joined.runAhead("mapConcurrent", steps -> {
            // The buffer holds an emitter back only once it has its item, so the steps of many wait here.
            ArrayDeque<Future<Boolean>> turns = new ArrayDeque<>();
            int[] untaken = {0};
            AsyncSequence<Task<R>> started = source.map(item -> {
                if (untaken[0]++ < limit) {
                    return steps.add(Asyncio.<R>createTask(() -> step.apply(item)));
                }
                Future<Boolean> turn = Asyncio.getRunningLoop().createFuture();
                turns.add(turn);
                return steps.add(Asyncio.<R>createTask(() -> {
                    turn.join();
                    return step.apply(item);
                }));
            });
            buffer(started, limit - 1, task -> {
                R result = checkItem(steps.await(task));
                untaken[0]--;
                if (!turns.isEmpty()) {
                    turns.remove().succeed(true);
                }
                out.emit(result);
            });
            return true;
        });
    }
}
