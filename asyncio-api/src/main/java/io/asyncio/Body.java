package io.asyncio;

import org.jspecify.annotations.Nullable;

/**
 * A block of code that may suspend and gives a value. The method that takes it throws what it throws.
 *
 * @param <T> its value
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface Body<T extends @Nullable Object, X extends Exception> extends VoidBody<X> {
    /** Runs it in the calling task, which suspends whenever it does. */
    T await() throws X;

    /** As {@link #await}, dropping the value. It lets a body with a value stand among those with none. */
    @Override
    default void run() throws X {
        await();
    }
}
