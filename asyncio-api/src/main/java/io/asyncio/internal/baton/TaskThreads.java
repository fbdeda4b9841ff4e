package io.asyncio.internal.baton;

import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Chooses the kind of thread for a task, and for a loop of our own. */
public final class TaskThreads {
    /** The system's threads are few, and the host needs some too. */
    private static final int MOST_FOR_HOSTS = 4096;

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private TaskThreads() {}

    /** The mode for a task that the loop itself starts, with no user code on the stack of its thread. */
    public static TaskMode forLoopsTask(Scheduler scheduler) {
        TaskMode mode = TaskMode.on(scheduler);
        return mode == TaskMode.MOUNTED && VirtualThreads.isVirtual(Thread.currentThread())
                ? TaskMode.unmountedOn(scheduler)
                : mode;
    }

    /** The mode for a task that starts inside {@code starter}, or if that is null inside a callback. */
    public static TaskMode forEagerTask(Scheduler scheduler, @Nullable TaskThread starter) {
        if (starter == null) {
            // A mounted task would take the callback's monitors.
            return TaskMode.unmountedOn(scheduler);
        }
        if (starter.isPinned()) {
            // The starter keeps its carrier meanwhile, which may be the only one.
            return TaskMode.PLATFORM;
        }
        return starter instanceof ParkedThread parked
                ? parked.isVirtual() ? TaskMode.VIRTUAL : TaskMode.PLATFORM
                : TaskMode.MOUNTED;
    }

    /** Starts a thread that waits for its first {@link TaskThread#resume}. */
    public static TaskThread start(
            Scheduler scheduler, TaskThread.Body body, Variables variables, String threadName, TaskMode mode) {
        TaskThread task = mode == TaskMode.MOUNTED
                ? new MountedThread(scheduler, body, variables)
                : new ParkedThread(scheduler, body, variables, mode == TaskMode.VIRTUAL || areThreadsScarce());
        task.launch(threadName);
        return task;
    }

    private static boolean areThreadsScarce() {
        boolean scarce = ParkedThread.onPlatform() >= MOST_FOR_HOSTS && TaskMode.CURRENT != TaskMode.PLATFORM;
        if (scarce && !WARNED.getAndSet(true)) {
            Log.warn(
                    MOST_FOR_HOSTS
                            + " tasks on hosts' loops have a platform thread, so further ones get a virtual thread."
                            + " A host then waits whenever the JDK's carriers are all busy. Tasks that do not start"
                            + " eagerly in a callback need neither, with " + TaskMode.whatMountingNeeds(),
                    null);
        }
        return scarce;
    }

    /** Pass true if the loop's poll frees a virtual thread's carrier while it waits. */
    public static ThreadFactory forLoop(boolean pollsPolitely, ThreadFactory platform) {
        return pollsPolitely && TaskMode.CURRENT.wantsVirtualLoop() ? VirtualThreads::unstarted : platform;
    }
}
