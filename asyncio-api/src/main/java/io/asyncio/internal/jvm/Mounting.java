package io.asyncio.internal.jvm;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** What it takes to run a virtual thread on a thread of our choice. This is the only class that reaches into the JDK. */
public final class Mounting {
    /** Before JDK 24, a virtual thread that holds a monitor cannot leave its carrier. */
    public static final boolean MONITORS_PIN = Runtime.version().feature() < 24;

    /** {@code (Executor, String, Runnable) -> Thread}, and the scheduler of ordinary virtual threads. */
    private record Internals(
            MethodHandle newThread,
            Executor defaultScheduler,
            @Nullable Pinning pinning) {}

    /** {@code (Thread, Callable) -> Object}, and a walker whose frames give their monitors. */
    private record Pinning(MethodHandle asCarrier, StackWalker walker, MethodHandle monitors) {}

    private static final @Nullable Internals INTERNALS = findInternals();

    private Mounting() {}

    public static boolean isAvailable() {
        return INTERNALS != null;
    }

    private static @Nullable Internals findInternals() {
        if (!VirtualThreads.AVAILABLE) {
            return null;
        }
        try {
            Lookup lookup = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
            Class<?> builder = lookup.findClass("java.lang.ThreadBuilders$VirtualThreadBuilder");
            Class<?> virtual = lookup.findClass("java.lang.VirtualThread");
            Class<?> ofVirtual = lookup.findClass("java.lang.Thread$Builder$OfVirtual");
            MethodHandle namedBuilder = MethodHandles.filterArguments(
                    lookup.findVirtual(builder, "name", methodType(ofVirtual, String.class)),
                    0,
                    lookup.findConstructor(builder, methodType(void.class, Executor.class)));
            MethodHandle newThread = MethodHandles.collectArguments(
                    lookup.findVirtual(ofVirtual, "unstarted", methodType(Thread.class, Runnable.class)),
                    0,
                    namedBuilder);
            var scheduler = virtual.getDeclaredField("DEFAULT_SCHEDULER");
            scheduler.setAccessible(true);
            return new Internals(
                    newThread, (Executor) scheduler.get(null), MONITORS_PIN ? findPinning(lookup, virtual) : null);
        } catch (ReflectiveOperationException closedOrChanged) {
            return null;
        }
    }

    private static Pinning findPinning(Lookup lookup, Class<?> virtual) throws ReflectiveOperationException {
        Class<?> liveFrame = lookup.findClass("java.lang.LiveStackFrame");
        var walker = liveFrame.getMethod("getStackWalker");
        walker.setAccessible(true);
        return new Pinning(
                lookup.findVirtual(virtual, "executeOnCarrierThread", methodType(Object.class, Callable.class)),
                (StackWalker) walker.invoke(null),
                lookup.findVirtual(liveFrame, "getMonitors", methodType(Object[].class)));
    }

    /** An unstarted virtual thread that is run by {@code scheduler}. */
    public static Thread newThread(Executor scheduler, String name, Runnable body) {
        try {
            return (Thread) requireNonNull(INTERNALS).newThread.invokeExact(scheduler, name, body);
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }

    public static Executor defaultScheduler() {
        return requireNonNull(INTERNALS).defaultScheduler;
    }

    /** Where {@link #MONITORS_PIN}: runs {@code job} on the caller's stack, with its carrier as the current thread. */
    public static void runAsCarrier(Runnable job) {
        try {
            requireNonNull(requireNonNull(INTERNALS).pinning)
                    .asCarrier
                    .invoke(Thread.currentThread(), Executors.callable(job));
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }

    /** The caller's innermost frame that pins it by a monitor, if there is one and the JDK will tell. */
    public static Optional<StackTraceElement> pinningFrame() {
        Pinning pinning = INTERNALS == null ? null : INTERNALS.pinning;
        return pinning == null
                ? Optional.empty()
                : pinning.walker
                        .walk(frames -> frames.filter(frame -> holdsMonitor(pinning, frame))
                                .findFirst())
                        .map(StackFrame::toStackTraceElement);
    }

    private static boolean holdsMonitor(Pinning pinning, StackFrame frame) {
        try {
            return ((Object[]) pinning.monitors.invoke(frame)).length > 0;
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }
}
