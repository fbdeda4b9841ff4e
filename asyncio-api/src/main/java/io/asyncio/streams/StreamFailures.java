package io.asyncio.streams;

import io.asyncio.Future;
import io.asyncio.internal.runtime.Failures;
import io.asyncio.internal.runtime.Traces;
import java.io.IOException;

/** Fits failures to methods that declare only {@code IOException}. */
final class StreamFailures {
    private StreamFailures() {}

    /** Throws an unchecked failure as it is, and returns any other for the caller to throw. */
    static IOException asIo(Throwable failure) {
        return fit(Traces.awaitedHere(failure));
    }

    private static IOException fit(Throwable failure) {
        if (failure instanceof RuntimeException || failure instanceof Error) {
            throw Failures.rethrow(failure);
        }
        return failure instanceof IOException io ? io : new IOException(failure);
    }

    static <T> T await(Future<T> future) throws IOException {
        try {
            return future.await();
        } catch (Exception failure) {
            throw fit(failure);
        }
    }
}
