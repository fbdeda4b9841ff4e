package io.asyncio.sync;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.Body;
import io.asyncio.VoidBody;
import io.asyncio.internal.scheduler.AwaitGuard;
import org.jspecify.annotations.Nullable;

/** What a lock, a semaphore and a condition share. */
public sealed interface Holdable permits AsyncLock, AsyncSemaphore, AsyncCondition {
    /** Releases it when closed. Closing again does nothing. */
    interface Held extends AutoCloseable {
        @Override
        void close();
    }

    /** Takes it, and suspends until that is possible. A task that is cancelled meanwhile has not taken it. */
    void acquire();

    /** Gives it back. Any task or callback of the loop may do so. */
    void release();

    /** Whether it is taken, so that {@link #acquire} would have to wait. */
    boolean isLocked();

    /** Suspends as {@link #acquire} does, for a try-with-resources, whose block can {@code return} or {@code break}. */
    @CheckReturnValue
    default Held held() {
        acquire();
        boolean[] released = {false};
        return () -> {
            if (!released[0]) {
                released[0] = true;
                release();
            }
        };
    }

    /** Suspends to acquire it, runs {@code body}, and releases it however that ends: Python's {@code async with}. */
    default <T extends @Nullable Object, X extends Exception> T hold(Body<T, X> body) throws X {
        acquire();
        try (AwaitGuard guard = new AwaitGuard("hold")) {
            return guard.check(body.await());
        } finally {
            release();
        }
    }

    /** Suspends as {@link #hold(Body)} does, for a body with no value. */
    default <X extends Exception> void hold(VoidBody<X> body) throws X {
        this.<@Nullable Void, X>hold(() -> {
            body.run();
            return null;
        });
    }
}
