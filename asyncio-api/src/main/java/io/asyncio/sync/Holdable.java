package io.asyncio.sync;

import io.asyncio.Body;
import io.asyncio.VoidBody;
import io.asyncio.internal.scheduler.AwaitGuard;
import org.jspecify.annotations.Nullable;

/** What a lock, a semaphore and a condition share. */
public sealed interface Holdable permits AsyncLock, AsyncSemaphore, AsyncCondition {
    /** Takes it, and suspends until that is possible. A task that is cancelled meanwhile has not taken it. */
    void acquire();

    /** Gives it back. Any task or callback of the loop may do so. */
    void release();

    /** Whether it is taken, so that {@link #acquire} would have to wait. */
    boolean isLocked();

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
