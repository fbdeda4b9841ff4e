package io.asyncio.internal.flow;

import static java.util.Objects.requireNonNull;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Awaitable;
import io.asyncio.DoneCallback;
import io.asyncio.ErrorReport;
import io.asyncio.ExceptionGroup;
import io.asyncio.Future;
import io.asyncio.internal.diagnosis.Traces;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.AbstractTransport;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The task that serves one connection, and what its end makes of that connection. It is an end if the task returned, or
 * stopped only because input did not come. Anything else is a cut.
 */
public final class Session implements Awaitable<@Nullable Object>, DoneCallback<@Nullable Object> {
    /** Told how the task ended, after any cut. */
    public interface Ended {
        void ended(boolean returned);
    }

    private final String noun;
    private final Action body;
    private final Protocol protocol;
    private final Transport transport;
    private final Input input;
    private final Ended then;
    private boolean begun;

    private Session(String noun, Action body, Protocol protocol, Transport transport, Input input, Ended then) {
        this.noun = noun;
        this.body = body;
        this.protocol = protocol;
        this.transport = transport;
        this.input = input;
        this.then = then;
    }

    /** {@code noun} is what reports call {@code body}. */
    public static void start(
            String noun, Action body, Protocol protocol, Transport transport, Input input, Ended then) {
        Session session = new Session(noun, body, protocol, transport, input, then);
        input.setServed(true, null);
        Asyncio.createTask(session).addDoneCallback(session);
    }

    /** The task's body itself, with no lambda between: each switch copies every frame of the task's stack. */
    @Override
    public @Nullable Object await() throws Exception {
        begun = true;
        input.setServed(true, Thread.currentThread());
        try {
            body.run();
            return null;
        } catch (Throwable thrown) {
            // In this step: a try-with-resources has closed on the way out, and the next pass would send that end.
            if (!isOrderly(thrown)) {
                cut(thrown instanceof Error);
            }
            throw thrown;
        } finally {
            input.setServed(false, null);
        }
    }

    private void cut(boolean cancelled) {
        AbstractTransport<?> ours = transport.unwrap(AbstractTransport.class);
        long droppedBefore = ours == null ? 0 : ours.dropped();
        transport.reset();
        if (cancelled
                && ours instanceof StreamTransport stream
                && !stream.wire().showsCuts()) {
            long dropped = stream.dropped() - droppedBefore;
            if (dropped > 0) {
                String message =
                        "Discarded " + dropped + " unsent bytes of " + transport + ": its " + noun + " was cancelled";
                report(ErrorReport.of(message, new IOException(message)));
            }
        }
    }

    @Override
    public void onDone(Future<@Nullable Object> task) {
        try {
            finish(task);
        } catch (OutOfMemoryError shortage) {
            // Nobody else would end its connection.
            requireNonNull(Scheduler.running()).ruin(shortage);
        }
    }

    private void finish(Future<?> task) {
        Throwable failure = task.isCancelled() ? null : task.exception();
        boolean failed = failure != null && !isOrderly(failure);
        if (!begun || failed) {
            // A task that failed has cut already, unless it lacked the memory to.
            input.setServed(false, null);
            transport.reset();
        }
        if (failure != null && failed) {
            report(ErrorReport.of("The " + noun + " of " + transport + " failed", failure)
                    .withFuture(task));
        }
        then.ended(failure == null && !task.isCancelled());
    }

    private void report(ErrorReport report) {
        Asyncio.getRunningLoop().callExceptionHandler(report.withConnection(protocol, transport));
    }

    private boolean isOrderly(Throwable thrown) {
        return thrown instanceof ExceptionGroup group
                ? group.exceptions().stream().allMatch(this::isOrderly)
                : (input.isOrderly(thrown) && !hasFailedCleanUp(thrown))
                        || input.gate().isOwn(thrown);
    }

    /** A {@code close()} that throws during a cancellation fails the task. */
    private boolean hasFailedCleanUp(Throwable thrown) {
        return thrown instanceof Error
                && Traces.suppressedIn(thrown).stream()
                        .anyMatch(each ->
                                each instanceof Exception && !input.gate().isOwn(each));
    }
}
