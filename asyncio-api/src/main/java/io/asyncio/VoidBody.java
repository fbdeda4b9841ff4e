package io.asyncio;

/**
 * A {@link Body} that gives no value.
 *
 * @param <X> the checked exception that it throws
 */
@FunctionalInterface
public interface VoidBody<X extends Exception> {
    /** Runs it. */
    void run() throws X;
}
