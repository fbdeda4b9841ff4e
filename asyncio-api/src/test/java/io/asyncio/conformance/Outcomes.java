package io.asyncio.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.asyncio.CancelledError;
import io.asyncio.ExceptionGroup;
import io.asyncio.Future;
import io.asyncio.InvalidStateException;
import io.asyncio.Settled;
import io.asyncio.streams.IncompleteReadException;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.sync.QueueEmptyException;
import io.asyncio.sync.QueueFullException;
import io.asyncio.sync.QueueShutDownException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.TimeoutException;

/** Writes values and exceptions as the oracle does. */
final class Outcomes {
    /** By exact class, so that an exception of any other shows as itself and matches no trace. */
    private static final Map<Class<?>, String> ERROR_NAMES = Map.of(
            CancelledError.class, "Cancelled",
            TimeoutException.class, "Timeout",
            InvalidStateException.class, "InvalidState",
            QueueEmptyException.class, "QueueEmpty",
            QueueFullException.class, "QueueFull",
            QueueShutDownException.class, "QueueShutDown",
            BrokenBarrierException.class, "BrokenBarrier",
            LimitOverrunException.class, "LimitOverrun",
            IllegalStateException.class, "Misuse",
            IllegalArgumentException.class, "Misuse");

    private Outcomes() {}

    /** The failure that a scenario raises on purpose. */
    static final class BoomException extends Exception {
        BoomException(int number) {
            super("Boom(" + number + ")");
        }
    }

    static String show(Object value) {
        if (value == null) {
            return "-";
        }
        if (value instanceof byte[] bytes) {
            return "'" + new String(bytes, UTF_8).replace('\n', '$') + "'";
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Outcomes::show).collect(joining(",", "[", "]"));
        }
        if (value instanceof Settled<?> settled) {
            return show(settled.isSuccess() ? settled.result() : settled.exception());
        }
        if (value instanceof BoomException boom) {
            return boom.getMessage();
        }
        if (value instanceof ExceptionGroup group) {
            return "Group" + show(group.exceptions());
        }
        if (value instanceof IncompleteReadException incomplete) {
            return "IncompleteRead(" + show(incomplete.partial()) + ")";
        }
        return ERROR_NAMES.getOrDefault(value.getClass(), value.toString());
    }

    static String state(Future<?> future) {
        if (!future.isDone()) {
            return "pending";
        }
        if (future.isCancelled()) {
            return "cancelled";
        }
        Throwable exception = future.exception();
        return show(exception != null ? exception : future.resultNow());
    }
}
