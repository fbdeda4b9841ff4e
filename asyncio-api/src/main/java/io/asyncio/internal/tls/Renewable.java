package io.asyncio.internal.tls;

import java.io.IOException;

/** What was read from files, which can be read again. */
final class Renewable<T> {
    interface Reading<T> {
        T read() throws IOException;
    }

    private final Reading<T> again;
    private volatile T value;

    Renewable(T first, Reading<T> again) {
        this.value = first;
        this.again = again;
    }

    T get() {
        return value;
    }

    /** Reads the files now, and returns the step that puts the result to use. */
    Runnable prepareRenewal() throws IOException {
        T fresh = again.read();
        return () -> value = fresh;
    }
}
