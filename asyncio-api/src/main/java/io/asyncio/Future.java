package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.diagnosis.Traces;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Note;
import io.asyncio.internal.scheduler.AwaitGuard;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.UnretrievedFailures;
import io.asyncio.internal.scheduler.Variables;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A result that comes later. It is pending, and then for good has a result, has an exception, or is cancelled.
 * Completing it never runs a callback or a task at once: they are scheduled, in the order in which they began to wait.
 *
 * <p>Any thread may read its state. Only its loop's tasks and callbacks may change it.
 *
 * @param <T> its result
 */
public class Future<T extends @Nullable Object> implements Awaitable<T> {
    private static final byte PENDING = 0;
    private static final byte SUCCEEDED = 1;
    private static final byte FAILED = 2;
    private static final byte CANCELLED = 3;

    final EventLoop loop;
    private volatile byte state;

    /**
     * The result; the {@link Failure}; or, if cancelled, the message or the error that ended the task. Until then, a
     * {@link CallbackIndex} if it has one.
     */
    private @Nullable Object outcome;

    private @Nullable Waiter firstWaiter;
    private final @Nullable StackTraceElement createdAt;

    /** The {@link AwaitGuard} under which it was made. */
    final int madeUnder;

    /** A gather that has failed already speaks for it. */
    boolean failureExpected;

    /** A shield around it was cancelled, so its failure may have nobody to go to. */
    boolean orphaned;

    private boolean resultTaken;

    private record Failure(Throwable exception, UnretrievedFailures.@Nullable Entry entry) {}

    /** A pending future of {@code loop}. {@link EventLoop#createFuture} is the usual way. */
    public Future(EventLoop loop) {
        this.loop = loop;
        this.createdAt = loop.usersLineIfDebug();
        this.madeUnder = AwaitGuard.current(loop.scheduler());
    }

    /** The loop that this belongs to. */
    public final EventLoop loop() {
        return loop;
    }

    /** Whether it has a result, has an exception or is cancelled. */
    public final boolean isDone() {
        return state != PENDING;
    }

    /** Whether it is cancelled. */
    public final boolean isCancelled() {
        return state == CANCELLED;
    }

    /**
     * Suspends until this is done, then returns its result or throws its exception. Cancelling the waiting task cancels
     * this future; {@link Asyncio#shield} prevents that.
     */
    @Override
    public final T await() throws Exception {
        Throwable failure = waitHere("await");
        if (failure instanceof Exception thrown) {
            // Here, in a method that is small enough to be inlined: unwinding a frame costs as much as a switch.
            throw thrown;
        }
        return failure == null ? value() : result();
    }

    /** Suspends as {@link #await} does, but wraps a checked exception in a {@link CompletionException}. */
    public final T join() {
        return waitHere("Future.join") == null ? value() : resultNow();
    }

    /** Returns {@link #exception} once it is done, with a note of who waited where. */
    private @Nullable Throwable waitHere(String call) {
        Task<?> waiter = Task.current(call);
        waiter.waitFor(this);
        Throwable failure = exception();
        if (failure != null && this instanceof Task) {
            Note.addAwaited(failure, waiter.presentName());
        } else if (failure != null) {
            Traces.awaitedHere(failure);
        }
        return failure;
    }

    /** The user's line that created it, if its loop was in debug mode. */
    public final @Nullable StackTraceElement createdAt() {
        return createdAt;
    }

    /**
     * Returns the result, or throws the exception, without waiting.
     *
     * @throws InvalidStateException if it is pending
     * @throws CancelledError if it is cancelled
     */
    public final T result() throws Exception {
        Throwable exception = exception();
        if (exception instanceof CancelledError passedOn) {
            // One of its own for each reader, whose clean-up may add its failures to it.
            throw new CancelledError(passedOn.getMessage());
        }
        if (exception != null) {
            throw Failures.rethrow(exception);
        }
        return value();
    }

    /** As {@link #result}, but wraps a checked exception in a {@link CompletionException}. */
    public final T resultNow() {
        try {
            return result();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new CompletionException(e);
        }
    }

    /**
     * The exception, or null if there is a result. The failure then counts as retrieved.
     *
     * @throws InvalidStateException if it is pending
     * @throws CancelledError if it is cancelled
     */
    public final @Nullable Throwable exception() {
        if (state == SUCCEEDED) {
            return null;
        }
        if (state == PENDING) {
            throw new InvalidStateException(this + " has no result yet; await it, or add a done callback");
        }
        if (state == CANCELLED) {
            throw cancelledError();
        }
        return retrieveFailure();
    }

    /**
     * Completes it with a result.
     *
     * @throws InvalidStateException if it is done, which a cancellation can make it at any suspension
     */
    public final void setResult(T result) {
        if (!trySetResult(result)) {
            throw new InvalidStateException(this + " is already done; use trySetResult if that can happen");
        }
    }

    /** Completes it with a result and returns true, or returns false if it is done. */
    public final boolean trySetResult(T result) {
        checkSettable("Future.setResult");
        return succeed(result);
    }

    /**
     * Completes it with an exception. If nobody retrieves that, it is reported.
     *
     * @throws InvalidStateException if it is done
     */
    public final void setException(Throwable exception) {
        if (!trySetException(exception)) {
            InvalidStateException refusal =
                    new InvalidStateException(this + " is already done; use trySetException if that can happen");
            refusal.addSuppressed(exception);
            throw refusal;
        }
    }

    /** Completes it with an exception and returns true, or returns false if it is done. */
    public final boolean trySetException(Throwable exception) {
        checkSettable("Future.setException");
        return fail(requireNonNull(exception, "exception"));
    }

    /** As {@link #cancel(String)}, with no message. */
    public final boolean cancel() {
        return cancel(null);
    }

    /** Cancels it and returns true, or returns false if it is done. Its {@link CancelledError} has the message. */
    public boolean cancel(@Nullable String message) {
        loop.scheduler().checkThread("Future.cancel");
        return complete(CANCELLED, message);
    }

    /** Schedules {@code callback} when this is done, or now if it is. It runs in a copy of the current context. */
    public final void addDoneCallback(DoneCallback<T> callback) {
        addDoneCallback(callback, loop.scheduler().copyVariables());
    }

    /** As {@link #addDoneCallback(DoneCallback)}, running it in {@code context}. */
    public final void addDoneCallback(DoneCallback<T> callback, Context context) {
        addDoneCallback(callback, context.variables);
    }

    private void addDoneCallback(DoneCallback<T> callback, Variables variables) {
        loop.scheduler().checkThread("Future.addDoneCallback");
        if (isDone()) {
            loop.scheduler().checkOpen();
        }
        var waiter = new Callbacks.OnDone<>(this, callback, variables);
        if (!isDone() && outcome instanceof CallbackIndex index) {
            index.add(waiter);
        }
        addWaiter(waiter);
    }

    /** Removes every registration of {@code callback} that is not yet scheduled, and returns how many. */
    public final int removeDoneCallback(DoneCallback<T> callback) {
        loop.scheduler().checkThread("Future.removeDoneCallback");
        if (isDone()) {
            return 0;
        }
        CallbackIndex index = outcome instanceof CallbackIndex known ? known : new CallbackIndex(firstWaiter);
        outcome = index;
        List<Waiter> removed = index.take(callback);
        removed.forEach(this::removeWaiter);
        return removed.size();
    }

    /**
     * A view for other threads, which may also call this. Cancelling either cancels the other, and so does closing the
     * loop. The view's dependent actions run on the loop, unless they are async.
     */
    public final CompletableFuture<T> toCompletableFuture() {
        return Export.of(this);
    }

    /** A task that awaited this was cancelled after the result was set, and before it could take it. */
    void resultMissed() {}

    final boolean wasResultTaken() {
        return resultTaken;
    }

    void checkSettable(String what) {
        loop.scheduler().checkThread(what);
    }

    final boolean succeed(T result) {
        return complete(SUCCEEDED, result);
    }

    final boolean fail(Throwable exception) {
        if (isDone()) {
            return false;
        }
        // A cancellation that is passed on is nobody's fault.
        if (failureExpected || exception instanceof CancelledError) {
            return failQuietly(exception);
        }
        UnretrievedFailures.Entry entry = loop.trackFailure(this, exception);
        Job report = orphaned ? Job.of(() -> reportOrphaned(entry)) : null;
        complete(FAILED, new Failure(exception, entry));
        if (report != null) {
            // Behind its waiters, one of which may still take the failure.
            loop.scheduler().enqueue(report);
        }
        return true;
    }

    /** As {@link #fail}, with no report if nobody retrieves it. */
    final boolean failQuietly(Throwable exception) {
        return complete(FAILED, new Failure(exception, null));
    }

    private void reportOrphaned(UnretrievedFailures.Entry entry) {
        if (loop.scheduler().unretrieved().remove(entry)) {
            String message = entry.message() + ", since its shield had been cancelled";
            loop.callExceptionHandler(ErrorReport.of(message, entry.failure()).withFuture(this));
        }
    }

    /** {@code reason} is a message, or the error that the first reader gets. */
    final void markCancelled(@Nullable Object reason) {
        complete(CANCELLED, reason);
    }

    /** Takes on the outcome of {@code done}. */
    final void copyFrom(Future<? extends T> done) {
        Throwable exception = done.retrieveFailure();
        if (done.isCancelled()) {
            markCancelled(null);
        } else if (exception != null) {
            fail(exception);
        } else {
            succeed(done.value());
        }
    }

    private boolean complete(byte finalState, @Nullable Object finalOutcome) {
        if (state != PENDING) {
            return false;
        }
        outcome = finalOutcome;
        state = finalState;
        if (this instanceof Dependent<T> dependent) {
            dependent.settled();
        }
        for (Waiter waiter; (waiter = firstWaiter) != null; ) {
            removeWaiter(waiter);
            loop.scheduler().enqueue(waiter);
        }
        return true;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Only a T is stored on success, and T says whether it may be null.
    final T value() {
        resultTaken = true;
        return (T) outcome;
    }

    final boolean hasResult() {
        return state == SUCCEEDED;
    }

    final boolean hasFailed() {
        return state == FAILED;
    }

    /** The exception if it has failed, or else null. */
    final @Nullable Throwable retrieveFailure() {
        if (state != FAILED || !(outcome instanceof Failure failure)) {
            return null;
        }
        if (failure.entry != null) {
            loop.scheduler().unretrieved().remove(failure.entry);
        }
        return failure.exception;
    }

    final CancelledError cancelledError() {
        Object reason = outcome;
        if (reason instanceof CancelledError original) {
            outcome = original.getMessage();
            return original;
        }
        return new CancelledError((String) reason);
    }

    /** The first waiter's {@code previous} is the last, whose {@code next} is null. */
    final void addWaiter(Waiter waiter) {
        Waiter first = firstWaiter;
        if (isDone()) {
            loop.scheduler().enqueue(waiter);
        } else if (first == null) {
            waiter.previous = waiter;
            firstWaiter = waiter;
            noteWanted(true);
        } else {
            waiter.previous = first.previous;
            requireNonNull(first.previous).next = waiter;
            first.previous = waiter;
        }
    }

    /** Does nothing if the waiter was removed or enqueued before. */
    @SuppressWarnings("ReferenceEquality")
    final void removeWaiter(Waiter waiter) {
        Waiter before = waiter.previous;
        Waiter after = waiter.next;
        if (before == null) {
            return;
        }
        if (waiter == firstWaiter) {
            firstWaiter = after;
        } else {
            before.next = after;
        }
        Waiter pointsBack = after != null ? after : firstWaiter;
        if (pointsBack != null) {
            pointsBack.previous = before;
        }
        waiter.previous = null;
        waiter.next = null;
        if (firstWaiter == null && !isDone()) {
            noteWanted(false);
        }
    }

    private void noteWanted(boolean wanted) {
        if (this instanceof Dependent<T> dependent) {
            dependent.setWanted(wanted);
        }
    }

    /** The tasks that this will wake, or that will be told of it. A caller off the loop gets a best guess. */
    final List<Task<?>> waitingTasks() {
        Set<Task<?>> tasks = new LinkedHashSet<>();
        Set<Waiter> seen = new HashSet<>();
        for (Waiter waiter = firstWaiter; waiter != null && seen.add(waiter); waiter = waiter.next) {
            Task<?> task = waiter.task();
            if (task != null && !task.isDone()) {
                tasks.add(task);
            }
        }
        return List.copyOf(tasks);
    }

    final String subjectAndOrigin() {
        return createdAt == null ? subject() : subject() + " from " + createdAt;
    }

    /** As {@link #subjectAndOrigin}, for a report that must not keep this from being collected. */
    Supplier<String> subjectForLater() {
        return subjectAndOrigin()::toString;
    }

    /** What this is, for messages. */
    String subject() {
        return "Future";
    }

    @Override
    public String toString() {
        return subjectAndOrigin()
                + switch (state) {
                    case PENDING -> " (pending)";
                    case CANCELLED -> " (cancelled)";
                    case FAILED -> " (failed: " + ((Failure) requireNonNull(outcome)).exception + ")";
                    default -> " (finished)";
                };
    }
}
