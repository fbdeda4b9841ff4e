package io.asyncio;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One unfinished task, as a {@link TaskDump} found it.
 *
 * @param task the task
 * @param state what it is doing
 * @param waitsFor what it is suspended on, in words; empty unless it is {@link State#SUSPENDED}
 * @param awaitedBy the tasks that wait for it: directly, or through a task group, a gather, a wait or a shield
 * @param stack where it is, from the library method that it called down to its outermost frame of user code
 * @param createdAt the user's line that created it, in debug mode
 */
public record TaskInfo(
        Task<?> task,
        State state,
        String waitsFor,
        List<Task<?>> awaitedBy,
        List<StackTraceElement> stack,
        @Nullable StackTraceElement createdAt) {

    /** What a task is doing. */
    public enum State {
        /** It holds the loop. */
        RUNNING,
        /** It runs when its turn comes. */
        READY,
        /** It waits for a future. */
        SUSPENDED
    }
}
