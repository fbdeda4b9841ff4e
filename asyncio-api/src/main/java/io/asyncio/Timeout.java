package io.asyncio;

import static io.asyncio.internal.log.Failures.caused;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A deadline for one block of code, which can be moved while the block runs. When it passes, the task is cancelled, and
 * the cancellation leaves the block as a {@link TimeoutException}. {@link Asyncio#withTimeout} is the short form.
 *
 * <pre>{@code
 * Timeout idle = Timeout.after(ofSeconds(30));
 * idle.run(() -> {
 *     while (reader.readLine() != null) {
 *         idle.reschedule(loop.time().plus(ofSeconds(30)));
 *     }
 * });
 * }</pre>
 */
public final class Timeout {
    private enum State {
        NEW,
        ACTIVE,
        EXPIRED,
        FINISHED
    }

    private static final Duration SURELY_AHEAD = Duration.ofMillis(1);

    private State state = State.NEW;
    private @Nullable LoopTime when;
    private @Nullable Duration delay;
    private @Nullable Task<?> task;
    private @Nullable Mask mask;

    /** It expired during a call of {@code uncancellable}. */
    private boolean deferred;

    private @Nullable Timer timer;

    private Timeout(@Nullable LoopTime when, @Nullable Duration delay) {
        this.when = when;
        this.delay = delay;
    }

    /** One that expires {@code delay} from now on the running loop's clock, or never if that is null. */
    @CheckReturnValue
    public static Timeout after(@Nullable Duration delay) {
        return new Timeout(delay == null ? null : CurrentLoop.running().time().plus(delay), delay);
    }

    /** One that expires at {@code deadline}, or never if that is null. */
    @CheckReturnValue
    public static Timeout at(@Nullable LoopTime deadline) {
        return new Timeout(deadline, null);
    }

    /** The deadline, or null if there is none. */
    public @Nullable LoopTime when() {
        return when;
    }

    /** Whether the deadline passed while the block ran. */
    public boolean isExpired() {
        return state == State.EXPIRED;
    }

    /**
     * Moves the deadline, or lifts it if given null. One in the past expires in the loop's next pass.
     *
     * @throws IllegalStateException unless the block is running and the deadline has not passed
     */
    public void reschedule(@Nullable LoopTime deadline) {
        if (state != State.ACTIVE) {
            throw new IllegalStateException("A timeout can be rescheduled only while its body runs, and this one "
                    + (state == State.NEW ? "has not been run" : isExpired() ? "has expired" : "has finished"));
        }
        Scheduler scheduler = requireNonNull(task).loop.scheduler();
        scheduler.checkThread("Timeout.reschedule");
        when = deadline;
        delay = null;
        disarm(scheduler);
        arm(scheduler, false);
    }

    /**
     * Runs {@code body} in the calling task, once, and suspends whenever it does. A cancellation from elsewhere passes
     * through as itself. So does a failure of the body's clean-up, with the timeout as suppressed.
     *
     * @throws TimeoutException if the deadline cancelled the body; its cause shows where the body was waiting
     */
    public <T extends @Nullable Object, X extends Exception> T run(Body<T, X> body) throws X, TimeoutException {
        return run(Task.current("A timeout"), Waiting.checked("a timeout", body), false);
    }

    /** As {@link #run(Body)}, for a body with no value. */
    public <X extends Exception> void run(VoidBody<X> body) throws X, TimeoutException {
        run(Task.current("A timeout"), Bodies.of(body), false);
    }

    /** {@link #after} and {@link #run(Body)} in one, which spares a second look at the clock. */
    static <T extends @Nullable Object, X extends Exception> T within(
            Task<?> current, @Nullable Duration delay, Body<T, X> body) throws X, TimeoutException {
        Timeout timeout = new Timeout(delay == null ? null : current.loop.time().plus(delay), delay);
        return timeout.run(current, body, delay != null && delay.compareTo(SURELY_AHEAD) >= 0);
    }

    private <T extends @Nullable Object, X extends Exception> T run(Task<?> current, Body<T, X> body, boolean isAhead)
            throws X, TimeoutException {
        if (state != State.NEW) {
            throw new IllegalStateException("A timeout runs one body; make a new one with Timeout.after");
        }
        state = State.ACTIVE;
        task = current;
        mask = current.mask();
        int othersRequests = current.cancelling() - current.deferredCancellations();
        arm(current.loop.scheduler(), isAhead);
        try {
            return body.await();
        } catch (Throwable thrown) {
            if (!isExpired()) {
                throw thrown;
            }
            Throwable failure = Cancellations.orItsCleanUpFailure(thrown);
            if (failure instanceof CancelledError cancellation && current.cancelling() - 1 <= othersRequests) {
                throw expiry(current, delay, cancellation);
            }
            throw Failures.rethrow(mentionExpiry(failure, current, delay));
        } finally {
            disarm(current.loop.scheduler());
            if (isExpired()) {
                if (deferred) {
                    current.withdrawDeferred();
                }
                current.uncancel();
            } else {
                state = State.FINISHED;
            }
        }
    }

    static TimeoutException expiry(Task<?> task, @Nullable Duration delay, CancelledError cancellation) {
        return caused(expiry(task, delay), cancellation);
    }

    private static TimeoutException expiry(Task<?> task, @Nullable Duration delay) {
        return new TimeoutException(
                task.subject() + (delay == null ? " passed its deadline" : " timed out after " + delay));
    }

    /** {@code failure} came of the clean-up after the deadline. One that is thrown again and again is told once. */
    static <X extends Throwable> X mentionExpiry(X failure, Task<?> task, @Nullable Duration delay) {
        if (!Cancellations.isOne(failure)
                && Arrays.stream(failure.getSuppressed()).noneMatch(TimeoutException.class::isInstance)) {
            failure.addSuppressed(expiry(task, delay));
        }
        return failure;
    }

    @Override
    public String toString() {
        return "Timeout[" + state.name().toLowerCase(Locale.ROOT)
                + (when == null ? ", no deadline]" : ", deadline " + when + "]");
    }

    private void arm(Scheduler scheduler, boolean isAhead) {
        if (when == null) {
            return;
        }
        timer = new Timer(when.nanos()) {
            @Override
            protected void run() {
                state = State.EXPIRED;
                deferred = requireNonNull(task).mask() != mask;
                task.cancelFrom(mask, null);
            }
        };
        if (!isAhead && when.nanos() <= scheduler.now()) {
            scheduler.enqueue(timer);
        } else {
            scheduler.schedule(timer);
        }
    }

    private void disarm(Scheduler scheduler) {
        if (timer != null) {
            scheduler.cancel(timer);
            timer = null;
        }
    }
}
