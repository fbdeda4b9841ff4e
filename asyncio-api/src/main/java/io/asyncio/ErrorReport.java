package io.asyncio;

import io.asyncio.net.BaseProtocol;
import io.asyncio.net.BaseTransport;
import org.jspecify.annotations.Nullable;

/**
 * A failure that had no caller to go to: Python's {@code context} dictionary.
 *
 * @param message what happened
 * @param exception what was thrown
 * @param handle the callback that threw, if it was one
 * @param future the future or task concerned, if it is known and still reachable
 * @param protocol the protocol concerned
 * @param transport the transport concerned
 */
public record ErrorReport(
        String message,
        Throwable exception,
        @Nullable Handle handle,
        @Nullable Future<?> future,
        @Nullable BaseProtocol protocol,
        @Nullable BaseTransport transport) {

    /** A report with nothing but a message and an exception. */
    public static ErrorReport of(String message, Throwable exception) {
        return new ErrorReport(message, exception, null, null, null, null);
    }

    ErrorReport withHandle(Handle handle) {
        return new ErrorReport(message, exception, handle, future, protocol, transport);
    }

    /** This report, naming a future. */
    public ErrorReport withFuture(Future<?> future) {
        return new ErrorReport(message, exception, handle, future, protocol, transport);
    }

    /** This report, naming a connection. */
    public ErrorReport withConnection(BaseProtocol protocol, BaseTransport transport) {
        return new ErrorReport(message, exception, handle, future, protocol, transport);
    }
}
