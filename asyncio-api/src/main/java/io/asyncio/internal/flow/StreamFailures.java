package io.asyncio.internal.flow;

import io.asyncio.Future;
import io.asyncio.internal.log.Failures;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Fits failures to methods that declare only {@code IOException}. */
public final class StreamFailures {
    private StreamFailures() {}

    /** Suspends until {@code future} is done. */
    public static <T> T await(Future<T> future) throws IOException {
        try {
            return future.await();
        } catch (Exception failure) {
            throw fit(failure);
        }
    }

    /**
     * A new exception of the same type and words. One object cannot be thrown twice:
     * try-with-resources would try to suppress it in itself.
     */
    public static IOException anew(Throwable failure, @Nullable Throwable cause) {
        Throwable copy = new IOException(failure.getMessage(), cause);
        for (Class<?> type = failure.getClass();
                type != Exception.class && type != Throwable.class;
                type = type.getSuperclass()) {
            try {
                copy = ((Throwable) type.getConstructor(String.class).newInstance(failure.getMessage()))
                        .initCause(cause);
                break;
            } catch (ReflectiveOperationException | IllegalStateException unfit) {
                // Then the nearest type above it that can be made.
            }
        }
        return fit(copy);
    }

    /** Throws an unchecked failure as it is, and returns any other for the caller to throw. */
    static IOException fit(Throwable failure) {
        if (failure instanceof RuntimeException || failure instanceof Error) {
            throw Failures.rethrow(failure);
        }
        return failure instanceof IOException io ? io : new IOException(failure);
    }
}
