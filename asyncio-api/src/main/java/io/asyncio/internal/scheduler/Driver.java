package io.asyncio.internal.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * Lends a {@link Scheduler} a thread and turns it: {@link Scheduler#runReady}, a poll for I/O that lasts at most
 * {@link Scheduler#pollNanos}, {@link Scheduler#runTimers}, and again.
 */
public interface Driver {
    /** Called once, before any other method. */
    void start(Scheduler scheduler);

    /** Whether the caller is the thread that turns the scheduler. May be called from any thread. */
    boolean isLoopThread();

    /** False if the thread also runs unrelated code, which may hold monitors and must not find this loop running. */
    default boolean hasThreadToItself() {
        return true;
    }

    /** Adapts a future of the driver's own kind, or returns null. */
    default <T extends @Nullable Object> @Nullable Foreign<T> adapt(java.util.concurrent.Future<T> future) {
        return null;
    }

    /**
     * From the watchdog, while the loop is idle. For lack of memory a wake-up can get lost, or a host end unannounced.
     *
     * @param overdue whether work has been waiting for long
     */
    default void inspect(boolean overdue) {
        if (overdue) {
            wakeUp();
        }
    }

    /** Inside a callback that will never return: handles what I/O it can, without waiting. */
    default void pollForExit() {}

    /** The baton's holder added work while the scheduler was not being turned. */
    void workAdded();

    /** Ends the current or the next poll early. May be called from any thread. */
    void wakeUp();
}
