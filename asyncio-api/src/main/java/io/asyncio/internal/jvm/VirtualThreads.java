package io.asyncio.internal.jvm;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The public virtual-thread API of JDK 21, for code that is compiled for 17. */
public final class VirtualThreads {
    public static final boolean AVAILABLE = Runtime.version().feature() >= 21;

    private static final @Nullable ThreadFactory FACTORY;
    private static final @Nullable MethodHandle IS_VIRTUAL;

    static {
        try {
            FACTORY = AVAILABLE
                    ? (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                            .getMethod("factory")
                            .invoke(Thread.class.getMethod("ofVirtual").invoke(null))
                    : null;
            IS_VIRTUAL = AVAILABLE
                    ? MethodHandles.publicLookup().findVirtual(Thread.class, "isVirtual", methodType(boolean.class))
                    : null;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JDK lacks the virtual-thread API", e);
        }
    }

    private VirtualThreads() {}

    public static Thread unstarted(Runnable body) {
        return requireNonNull(FACTORY).newThread(body);
    }

    public static boolean isVirtual(Thread thread) {
        try {
            return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(thread);
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }

    public static boolean hasCarrier(Thread virtual) {
        return schedulingOf(virtual).contains("@");
    }

    /** Whether it is parked and still holds its carrier. */
    public static boolean isParkedPinned(Thread virtual) {
        return schedulingOf(virtual).startsWith("/waiting@");
    }

    /** Whether it is a virtual thread that could run, and has no carrier. */
    public static boolean awaitsCarrier(@Nullable Thread thread) {
        return thread != null && isVirtual(thread) && schedulingOf(thread).equals("/runnable");
    }

    /** Only a virtual thread's description tells whether it has a carrier: {@code [name]/state@carrier}. */
    private static String schedulingOf(Thread virtual) {
        String description = virtual.toString();
        return description.substring(description.lastIndexOf(']') + 1);
    }
}
