package io.asyncio.internal.baton;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A task on a virtual thread whose scheduler is this object, which runs it on the loop's thread: a switch is then a
 * call and a return. This is the only class that reaches into the JDK.
 */
final class MountedThread extends TaskThread implements Executor {
    /** The JDK's internals: {@code (Executor, Runnable) -> Thread}, and the scheduler of ordinary virtual threads. */
    private record Internals(MethodHandle newThread, Executor defaultScheduler) {}

    private static final @Nullable Internals INTERNALS = findInternals();

    private Thread carrier = Thread.currentThread();

    /** Continues the virtual thread. The JDK submits the same object every time. */
    private @Nullable Runnable continuation;

    private volatile boolean runnable;
    private boolean handedBack;

    MountedThread(Scheduler scheduler, Body body, Variables variables) {
        super(scheduler, body, variables);
    }

    static boolean isAvailable() {
        return INTERNALS != null;
    }

    private static @Nullable Internals findInternals() {
        // Before 24 a monitor pins its thread, so a task could not suspend inside a synchronized block.
        if (Runtime.version().feature() < 24) {
            return null;
        }
        try {
            Lookup lookup = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
            Class<?> builder = lookup.findClass("java.lang.ThreadBuilders$VirtualThreadBuilder");
            MethodHandle newThread = MethodHandles.filterArguments(
                    lookup.findVirtual(builder, "unstarted", methodType(Thread.class, Runnable.class)),
                    0,
                    lookup.findConstructor(builder, methodType(void.class, Executor.class)));
            var scheduler = lookup.findClass("java.lang.VirtualThread").getDeclaredField("DEFAULT_SCHEDULER");
            scheduler.setAccessible(true);
            return new Internals(newThread, (Executor) scheduler.get(null));
        } catch (ReflectiveOperationException closedOrChanged) {
            return null;
        }
    }

    @Override
    protected Thread newThread() {
        try {
            return (Thread) requireNonNull(INTERNALS).newThread.invokeExact((Executor) this, (Runnable) this);
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }

    @Override
    public void execute(Runnable submitted) {
        if (continuation == null) {
            continuation = submitted;
        }
        if (submitted != continuation) {
            // A virtual thread that the task started, perhaps one of the JDK's I/O pollers. It inherited us.
            requireNonNull(INTERNALS).defaultScheduler.execute(submitted);
            return;
        }
        runnable = true;
        if (Thread.currentThread() != carrier) {
            LockSupport.unpark(carrier);
        }
    }

    @Override
    protected void switchToTask() {
        if (carrier != Thread.currentThread()) {
            carrier = Thread.currentThread();
        }
        handedBack = false;
        do {
            while (!runnable) {
                // The task blocks on something else, and that blocks the loop. Mounting would clear the flag too.
                Thread.interrupted();
                LockSupport.park(this);
            }
            runnable = false;
            requireNonNull(continuation).run();
        } while (!handedBack);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Unlike park, yield unmounts even with the interrupt flag set.
    public void suspend() {
        boolean pinned;
        handedBack = true;
        try {
            Thread.yield();
        } finally {
            pinned = handedBack;
            handedBack = false;
        }
        if (pinned) {
            throw new IllegalStateException(body().name() + " cannot suspend here: it is pinned to its thread by a"
                    + " static initialiser or a native frame. Move the suspending call out of it");
        }
    }

    @Override
    protected void awaitBaton() {
        // It only ever runs while the loop's thread runs it.
    }

    @Override
    protected void end() {
        handedBack = true;
    }
}
