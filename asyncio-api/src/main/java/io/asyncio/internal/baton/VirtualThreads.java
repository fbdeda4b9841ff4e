package io.asyncio.internal.baton;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.asyncio.internal.log.Failures;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The public virtual-thread API of JDK 21, for code that is compiled for 17. */
final class VirtualThreads {
    static final boolean AVAILABLE = Runtime.version().feature() >= 21;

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

    static Thread unstarted(Runnable body) {
        return requireNonNull(FACTORY).newThread(body);
    }

    static boolean isVirtual(Thread thread) {
        try {
            return IS_VIRTUAL != null && (boolean) IS_VIRTUAL.invokeExact(thread);
        } catch (Throwable e) {
            throw Failures.rethrow(e);
        }
    }
}
