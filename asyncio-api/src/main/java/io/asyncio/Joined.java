package io.asyncio;

import io.asyncio.internal.log.Failures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Futures that must not outlive a block. At its end those that are left are cancelled and awaited. */
final class Joined {
    private final Set<Future<?>> left = new LinkedHashSet<>();

    private Joined() {}

    /** Runs {@code block}. The failures of those that are left are thrown, or suppressed in its own. */
    static <T extends @Nullable Object> T run(String call, Step<Joined, T> block) throws Exception {
        return run(call, false, block);
    }

    /**
     * As {@link #run}, for work that ran ahead of its consumer. If that just stops, failures that were waiting their turn
     * are dropped as results are: without running ahead they would not have happened.
     */
    static <T extends @Nullable Object> T runAhead(String call, Step<Joined, T> block) throws Exception {
        return run(call, true, block);
    }

    private static <T extends @Nullable Object> T run(String call, boolean ahead, Step<Joined, T> block)
            throws Exception {
        Task.current(call);
        Joined joined = new Joined();
        T result;
        try {
            result = block.apply(joined);
        } catch (Throwable thrown) {
            boolean stopped = Cancellations.isOne(thrown) || thrown instanceof Sequences.EnoughError;
            Suppression.attachOrReport(thrown, joined.end(ahead && stopped));
            throw thrown;
        }
        throwFirst(joined.end(ahead));
        return result;
    }

    <F extends Future<?>> F add(F future) {
        left.add(future);
        return future;
    }

    /** Suspends until {@code future} is done, and gives its outcome, which is then the caller's. */
    <T extends @Nullable Object> T await(Future<T> future) throws Exception {
        Task.current("await").waitFor(future);
        left.remove(future);
        return future.await();
    }

    private List<Throwable> end(boolean dropsEarlierFailures) {
        if (dropsEarlierFailures) {
            left.removeIf(future -> future.retrieveFailure() != null);
        }
        List<Future<?>> all = List.copyOf(left);
        all.forEach(Future::cancel);
        if (!all.stream().allMatch(Future::isDone)) {
            Asyncio.uncancellable(() -> Asyncio.waitAll(all));
        }
        all.stream().filter(Future::hasResult).forEach(Future::resultMissed);
        return all.stream()
                .map(Future::retrieveFailure)
                .filter(Objects::nonNull)
                .filter(failure -> !Cancellations.isOne(failure))
                .toList();
    }

    /** Throws the first, if there is one, with the others suppressed. */
    static void throwFirst(List<Throwable> failures) throws Exception {
        if (!failures.isEmpty()) {
            Suppression.attachOrReport(failures.get(0), failures);
            throw Failures.rethrow(failures.get(0));
        }
    }
}
