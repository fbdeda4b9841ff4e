package io.asyncio.internal.scheduler;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A future of another library's, as a loop follows it. */
public interface Foreign<T extends @Nullable Object> {
    /** Tells {@code listener} the result or the failure, on any thread. A cancellation is a failure. */
    void listen(BiConsumer<T, @Nullable Throwable> listener);

    /** Takes the listener off, or returns false if it cannot. */
    boolean stopListening();

    /** Cancels it, if it allows that. */
    void cancel();
}
