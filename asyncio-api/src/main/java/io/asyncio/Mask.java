package io.asyncio;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Asyncio#uncancellable}. It keeps what was asked of the task before and meanwhile, so that timeouts
 * and groups inside it start from a clean count.
 */
final class Mask {
    final @Nullable Mask outer;
    final int requestsBefore;
    final int undeliveredBefore;

    int deferred;

    @Nullable
    String message;

    Mask(@Nullable Mask outer, int requestsBefore, int undeliveredBefore, @Nullable String message) {
        this.outer = outer;
        this.requestsBefore = requestsBefore;
        this.undeliveredBefore = undeliveredBefore;
        this.message = message;
    }

    /** Keeps a request from a scope that is within {@code scope} and outside this, until the task is back there. */
    void defer(@Nullable Mask scope, @Nullable String why) {
        Mask outermost = this;
        while (outermost.outer != scope) {
            outermost = requireNonNull(outermost.outer);
        }
        outermost.deferred++;
        outermost.message = why;
    }
}
