package io.asyncio.internal.scheduler;

import io.asyncio.net.BaseProtocol;
import io.asyncio.net.BaseTransport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code EventLoop} of a {@link Scheduler}, as the layers below the public API know it. */
public interface Owner {
    /** Gives the exception handler a failure that has no caller to go to. */
    void report(String message, Throwable failure, @Nullable BaseProtocol protocol, @Nullable BaseTransport transport);

    /** Suspends the calling task until {@code operation} is done. A cancellation of either passes to the other. */
    void await(Operation<?> operation);

    /** On a host's thread, which will run nothing more: cancels the tasks, lets them clean up at once, and closes. */
    void closeWithHost();

    /** The threads of its tasks: a best guess, from any thread. */
    List<TaskThread> taskThreads();

    /** Whether {@code result} is an unfinished future of this loop's that was made under that {@link AwaitGuard}. */
    boolean isPendingFrom(@Nullable Object result, int guard);

    /** The loop, for the layers above the public API. Null if it is of another kind. */
    <L> @Nullable L as(Class<L> kind);
}
