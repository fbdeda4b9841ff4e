package io.asyncio;

import java.util.ServiceLoader;

/**
 * Carries a library's thread-local context from where work is scheduled to where it runs: into tasks, callbacks, timers,
 * protocols, {@code toThread} and {@code runCoroutineThreadsafe}. Register one as a {@link ServiceLoader} provider. Those
 * for SLF4J's MDC, OpenTelemetry, gRPC and Micrometer's context-propagation are built in.
 *
 * <p>Any thread may call it. If it throws, that is logged, and the work runs without its context.
 */
@FunctionalInterface
public interface ContextCarrier {
    /** The calling thread's context as it is now. */
    Snapshot capture();

    /** A context that can be made current many times, on any thread. */
    @FunctionalInterface
    interface Snapshot {
        /** Makes it current, even if it is empty. The same thread closes the result, which puts back what was there. */
        AutoCloseable restore();
    }
}
