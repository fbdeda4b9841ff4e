package io.asyncio.internal.baton;

import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Chooses the kind of thread for a task, and for a loop of our own. */
public final class TaskThreads {
    private TaskThreads() {}

    /**
     * Starts a thread that waits for its first {@link TaskThread#resume}.
     *
     * @param mayMount false if user code is on the stack of the loop's thread: a mounted task would take its monitors
     */
    public static TaskThread start(
            Scheduler scheduler, TaskThread.Body body, Variables variables, String threadName, boolean mayMount) {
        boolean mount = TaskMode.CURRENT == TaskMode.MOUNTED
                && mayMount
                && scheduler.driver().hasThreadToItself()
                && !VirtualThreads.isVirtual(Thread.currentThread());
        TaskThread task =
                mount ? new MountedThread(scheduler, body, variables) : new ParkedThread(scheduler, body, variables);
        task.launch(threadName);
        return task;
    }

    public static boolean isMounted(@Nullable TaskThread task) {
        return task instanceof MountedThread;
    }

    /** Pass true if the loop's poll frees a virtual thread's carrier while it waits. */
    public static ThreadFactory forLoop(boolean pollsPolitely) {
        return pollsPolitely && TaskMode.CURRENT.wantsVirtualLoop() ? VirtualThreads::unstarted : Thread::new;
    }
}
