package io.asyncio.internal.diagnosis;

import io.asyncio.internal.baton.TaskMode;
import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Says who holds a stuck loop, where, and what to do about it. */
final class StallReport {
    private StallReport() {}

    /** Carries the stack of the thread that is stuck. */
    private static final class StuckHereException extends Exception {
        StuckHereException(Thread thread, StackTraceElement[] stack) {
            super("the stack of " + thread.getName(), null, false, true);
            setStackTrace(stack);
        }
    }

    static void log(Scheduler scheduler, BooleanSupplier stillStuck) {
        TaskThread task = scheduler.runningTask();
        Thread holder = scheduler.batonHolder();
        if (holder == null) {
            return;
        }
        StackTraceElement[] stack = holder.getStackTrace();
        Thread.State state = holder.getState();
        if (!stillStuck.getAsBoolean()
                || Frames.isExiting(stack)
                || scheduler.resources().isExiting()) {
            return;
        }
        if (VirtualThreads.awaitsCarrier(holder) || VirtualThreads.awaitsCarrier(scheduler.loopThread())) {
            logStarved(scheduler);
            return;
        }
        String who = task == null ? "A callback" : "Task '" + task.body().name() + "'";
        String where = Frames.firstOfUser(stack).map(frame -> " at " + frame).orElse("");
        Log.warn(
                who + " has held " + scheduler + " for over 1 s" + where + ", and nothing else on it can run. "
                        + advice(stack, state),
                new StuckHereException(holder, stack));
    }

    static void logStarved(Scheduler scheduler) {
        Log.warn(
                scheduler + " could not run for over 1 s, because the JDK's carrier threads are all busy with other"
                        + " virtual threads, which compute or are pinned. Its tasks need no carrier with "
                        + TaskMode.whatMountingNeeds(),
                null);
    }

    private static String advice(StackTraceElement[] stack, Thread.State state) {
        if (blockedIn(stack, "java.lang.Thread.sleep")) {
            return "Thread.sleep blocks the loop: use Asyncio.sleep";
        }
        if (blockedIn(stack, "io.netty.util.concurrent.DefaultPromise.await")) {
            return "sync() and await() on a Netty future block the loop that must complete it:"
                    + " use Asyncio.await(future)";
        }
        if (blockedIn(stack, "java.util.concurrent.CompletableFuture.waitingGet")) {
            return "get() and join() block the loop: use Asyncio.await(future)";
        }
        if (state == Thread.State.BLOCKED || blockedIn(stack, "java.util.concurrent.locks.Reentrant")) {
            return "It waits for a JDK lock or monitor. If a suspended task holds that, the wait never ends:"
                    + " use AsyncLock for a lock that is held across a suspension";
        }
        if (ExitGuard.isAnyCallerInitialisingAClass()) {
            return "The loop was run from a static initialiser, which a task that needs the class waits for:"
                    + " run it from main or another ordinary method";
        }
        if (state == Thread.State.RUNNABLE && stack.length > 0 && !stack[0].isNativeMethod()) {
            return "It is busy: move the work to Asyncio.toThread, or call Asyncio.sleep(Duration.ZERO) now and then";
        }
        return "It is in a blocking call: move that to Asyncio.toThread";
    }

    /** Whether a method with this prefix lies between the user's innermost frame and the top of the stack. */
    private static boolean blockedIn(StackTraceElement[] stack, String prefix) {
        Stream<StackTraceElement> top = Arrays.stream(stack).takeWhile(frame -> !Frames.isUsers(frame));
        return top.anyMatch(frame -> (frame.getClassName() + "." + frame.getMethodName()).startsWith(prefix));
    }
}
