package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Futures that must not outlive a block. Closing cancels those that are left, waits for them, and throws their failures. */
final class Joined implements AutoCloseable {
    private final Set<Future<?>> left = new LinkedHashSet<>();

    /** {@code call} names what needs a task. */
    Joined(String call) {
        Task.current(call);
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

    @Override
    public void close() throws Exception {
        List<Future<?>> all = List.copyOf(left);
        left.clear();
        all.forEach(Future::cancel);
        if (!all.stream().allMatch(Future::isDone)) {
            Asyncio.uncancellable(() -> Asyncio.waitAll(all));
        }
        all.stream().filter(Future::hasResult).forEach(Future::resultMissed);
        throwFirst(all.stream()
                .map(Future::retrieveFailure)
                .filter(failure -> failure != null && !Cancellations.isOne(failure))
                .toList());
    }

    /** Throws the first, if there is one, with the others suppressed. */
    static void throwFirst(List<? extends @Nullable Throwable> failures) throws Exception {
        if (!failures.isEmpty()) {
            Throwable first = requireNonNull(failures.get(0));
            failures.stream().distinct().skip(1).forEach(first::addSuppressed);
            throw Failures.rethrow(first);
        }
    }
}
