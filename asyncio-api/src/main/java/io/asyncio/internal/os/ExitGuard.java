package io.asyncio.internal.os;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Loops;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Marks a thread that is waiting for a loop. When the JVM begins to exit, on SIGINT or SIGTERM, a shutdown hook
 * interrupts each such thread and holds the JVM while it cleans up. The hook exists only while a guard does.
 */
public final class ExitGuard implements AutoCloseable {
    private static final long LONGEST_HOLD = TimeUnit.SECONDS.toNanos(30);

    /** For the caller's own catch and finally blocks, if its thread does not end. */
    private static final long TIME_AFTER_RUN = TimeUnit.SECONDS.toNanos(2);

    private static final Map<Thread, ExitGuard> GUARDS = new HashMap<>();
    private static @Nullable Thread hook;

    private final Thread caller;
    private volatile int nesting;
    private volatile long closedAt;

    private ExitGuard(Thread caller) {
        this.caller = caller;
    }

    /** Guards the calling thread until the result is closed. Guards nest. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the class's lock.
    public static synchronized ExitGuard open() {
        if (hook == null) {
            Thread added = Pools.newThread("asyncio-shutdown", ExitGuard::holdExit);
            try {
                Runtime.getRuntime().addShutdownHook(added);
                hook = added;
            } catch (IllegalStateException alreadyExiting) {
                // This run is itself part of someone's clean-up.
            }
        }
        ExitGuard guard = GUARDS.computeIfAbsent(Thread.currentThread(), ExitGuard::new);
        guard.nesting++;
        return guard;
    }

    @Override
    public void close() {
        release(this);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the class's lock.
    private static synchronized void release(ExitGuard guard) {
        guard.closedAt = System.nanoTime();
        if (--guard.nesting == 0) {
            GUARDS.remove(guard.caller);
        }
        if (GUARDS.isEmpty() && hook != null) {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
                hook = null;
            } catch (IllegalStateException alreadyExiting) {
                // The hook is running, and waits for this caller.
            }
        }
    }

    public static boolean isAnyCallerInitialisingAClass() {
        return guards().stream()
                .flatMap(guard -> Arrays.stream(guard.caller.getStackTrace()))
                .anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
    }

    private static synchronized List<ExitGuard> guards() {
        return List.copyOf(GUARDS.values());
    }

    private static void holdExit() {
        Log.exitBegan();
        long began = System.nanoTime();
        List<ExitGuard> guards = guards();
        guards.forEach(guard -> guard.caller.interrupt());
        while (!guards.stream().allMatch(ExitGuard::hasHadItsTime) && !isALoopExiting()) {
            if (System.nanoTime() - began > LONGEST_HOLD) {
                Log.warn("Exiting although a loop has not finished its clean-up in 30 s", null);
                return;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    private boolean hasHadItsTime() {
        return !caller.isAlive()
                || Frames.isExiting(caller.getStackTrace())
                || (nesting == 0 && System.nanoTime() - closedAt > TIME_AFTER_RUN);
    }

    /** A loop whose task or callback called System.exit will never turn again. */
    private static boolean isALoopExiting() {
        return Loops.open().stream()
                .map(Scheduler::batonHolder)
                .anyMatch(holder -> holder != null && Frames.isExiting(holder.getStackTrace()));
    }
}
