package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.diagnosis.Traces;
import org.jspecify.annotations.Nullable;

/** The operators of {@link AsyncSequence} that need more than a line. */
final class Sequences {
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

    static <T> void take(AsyncSequence<T> source, long count, AsyncSequence.Sink<? super T> out) throws Exception {
        if (count == 0) {
            return;
        }
        EnoughError enough = new EnoughError();
        boolean[] over = {false};
        WaitingLine surplus = new WaitingLine(() -> over[0]);
        long[] begun = {0};
        long[] taken = {0};
        try {
            source.forEach(item -> {
                // Several tasks of the generator may emit, and the sink may still be busy with the last item.
                if (begun[0]++ < count) {
                    out.emit(item);
                    taken[0]++;
                } else if (taken[0] < count) {
                    surplus.await("emit");
                    throw new CancelledError("the sequence has ended");
                }
                if (taken[0] == count) {
                    throw enough;
                }
            });
        } catch (EnoughError stop) {
            if (stop != enough) {
                throw stop;
            }
            Joined.throwFirst(Traces.suppressedIn(stop).stream()
                    .filter(each -> !(each instanceof EnoughError))
                    .toList());
        } finally {
            over[0] = true;
            surplus.announce();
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
            int[] untaken = {0};
            // The buffer alone holds back one emitter, but only once its step has begun.
            WaitingLine emitters = new WaitingLine(() -> untaken[0] < limit);
            AsyncSequence<Task<R>> started = source.map(item -> {
                emitters.await("emit");
                untaken[0]++;
                return steps.add(Asyncio.<R>createTask(() -> step.apply(item)));
            });
            buffer(started, limit - 1, task -> {
                R result = checkItem(steps.await(task));
                untaken[0]--;
                emitters.announce();
                out.emit(result);
            });
            return true;
        });
    }
}
