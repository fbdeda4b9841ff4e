package io.asyncio.netty.internal.host;

import io.asyncio.internal.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Has Reactor refuse {@code block()} in a task or a callback, where it would stop the loop that is to answer it. */
public final class ReactorThreads {
    private ReactorThreads() {}

    public static void declareNonBlocking() {
        try {
            Schedulers.registerNonBlockingThreadPredicate(
                    thread -> thread == Thread.currentThread() && Scheduler.running() != null);
        } catch (LinkageError noRecentReactor) {
            // Then there is nobody to tell.
        }
    }
}
