package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.scheduler.AwaitGuard;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A block of code and the tasks that it starts, which end together. The block does not return before every child has.
 * The first failure, of a child or of the body, cancels the rest, and all failures leave as one {@link ExceptionGroup}.
 * If one of them is an {@code Error}, that leaves instead, with the others as suppressed.
 * {@link Asyncio#withTaskGroup} is the short form.
 */
public final class TaskGroup {
    /** The body of {@link Asyncio#withTaskGroup}. */
    @FunctionalInterface
    public interface Scope {
        /** Runs in the calling task, and may suspend. */
        void run(TaskGroup group) throws Exception;
    }

    private final Set<Task<?>> children = new LinkedHashSet<>();
    private final List<Throwable> failures = new ArrayList<>();
    private @Nullable Task<?> parent;
    private @Nullable Mask mask;
    private @Nullable Future<@Nullable Void> allDone;
    private boolean bodyEnded;
    private boolean aborting;
    private boolean cancelledParent;
    private boolean cancelAtStart;

    /** It has waited for all its children. */
    private boolean finished;

    private boolean childrenLeft;

    /** A group that is yet to be {@linkplain #run(Awaitable) run}. */
    public TaskGroup() {}

    /**
     * Runs {@code body} in the calling task, once, then suspends until every child is done. If the task is cancelled,
     * the children are cancelled and awaited first.
     *
     * @return the body's value, or null if {@link #cancel} cut it short
     * @throws ExceptionGroup if the body or any child failed
     */
    @SuppressWarnings("NullAway") // The one null is documented, and only a caller of cancel can meet it.
    public <T extends @Nullable Object> T run(Awaitable<T> body) throws ExceptionGroup {
        Task<?> task = Task.current("A task group");
        if (parent != null) {
            throw new IllegalStateException("A task group runs one body; make a new TaskGroup");
        }
        parent = task;
        mask = task.mask();
        int othersRequests = task.deliveredCancellations();
        if (cancelAtStart) {
            cancel();
        }
        T result = null;
        Throwable thrown = null;
        try {
            result = body.await();
        } catch (Throwable e) {
            thrown = Cancellations.orItsCleanUpFailure(e);
        }
        try {
            finish(task, thrown, othersRequests);
        } finally {
            if (!finished) {
                leaveChildren(task, thrown);
            }
        }
        return result;
    }

    /** As {@link #run(Awaitable)}, for a body with no value. */
    public void run(Action body) throws ExceptionGroup {
        run(Bodies.of(body)::await);
    }

    /**
     * Starts a child. Children and callbacks may call this too.
     *
     * @throws IllegalStateException if the group has not begun, has ended, or is cancelling its children
     */
    public <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body) {
        return createTask(body, TaskOptions.DEFAULT);
    }

    /** As {@link #createTask(Awaitable)}, for a body with no value. */
    public Task<@Nullable Void> createTask(Action body) {
        return createTask(body, TaskOptions.DEFAULT);
    }

    /** As {@link #createTask(Awaitable)}, with options. */
    public <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body, TaskOptions options) {
        requireNonNull(body, "body");
        return adopt(owner().loop.createTask(() -> runChild(body), options));
    }

    /** As {@link #createTask(Action)}, with options. */
    public Task<@Nullable Void> createTask(Action body, TaskOptions options) {
        requireNonNull(body, "body");
        return adopt(owner().loop.createTask(body, options));
    }

    /**
     * Ends the group early and without an error: the body and the children are cancelled, and {@code run} returns once
     * they are done. Does nothing if the group has ended or is already cancelling them.
     */
    public void cancel() {
        if (parent == null) {
            cancelAtStart = true;
            return;
        }
        parent.loop.scheduler().checkThread("TaskGroup.cancel");
        if (!hasEnded() && !aborting) {
            abortWithParent();
        }
    }

    private <T extends @Nullable Object> T runChild(Awaitable<T> body) throws Exception {
        try (AwaitGuard guard = new AwaitGuard("a group's task")) {
            T result = body.await();
            // The group itself waits for a task that was started in it.
            return result instanceof Task<?> && children.contains(result) ? result : guard.checkWaited(result);
        }
    }

    private boolean hasEnded() {
        return bodyEnded && children.isEmpty();
    }

    /** The task that runs the group. Throws unless the group takes children. */
    private Task<?> owner() {
        if (parent == null || hasEnded() || aborting) {
            throw new IllegalStateException("Cannot start a task in a group that "
                    + (parent == null
                            ? "is not running; call createTask inside its body"
                            : hasEnded() ? "has ended" : "is cancelling its children"));
        }
        return parent;
    }

    private <T extends @Nullable Object> Task<T> adopt(Task<T> child) {
        children.add(child);
        child.addWaiter(Waiter.running(parent, () -> childDone(child)));
        // An eager child may have cancelled the group before it was one of the children.
        if (aborting) {
            child.cancel();
        }
        return child;
    }

    private void childDone(Task<?> child) {
        children.remove(child);
        if (allDone != null && children.isEmpty()) {
            allDone.succeed(null);
        }
        Throwable failure = childrenLeft ? null : child.retrieveFailure();
        if (failure != null) {
            failures.add(failure);
            if (!aborting) {
                abortWithParent();
            }
        }
    }

    private void abortWithParent() {
        abort();
        cancelledParent = true;
        requireNonNull(parent).cancelFrom(mask, null);
    }

    private void abort() {
        aborting = true;
        children.forEach(Future::cancel);
    }

    private void finish(Task<?> task, @Nullable Throwable thrown, int othersRequests) throws ExceptionGroup {
        if (thrown instanceof LoopClosedError closing) {
            throw closing;
        }
        bodyEnded = true;
        if (thrown != null && !aborting) {
            abort();
        }
        CancelledError cancellation = awaitChildren(task, thrown instanceof CancelledError error ? error : null);
        finished = true;
        if (cancelledParent && task.uncancel() <= othersRequests) {
            cancellation = null;
            task.dropPendingCancellation();
        }
        if (thrown != null && !(thrown instanceof CancelledError)) {
            failures.add(thrown);
        }
        if (!failures.isEmpty()) {
            // The failures take the place of a cancellation from outside, so that must be delivered again.
            if (task.cancelling() > 0) {
                task.uncancel();
                task.cancelFrom(mask, null);
            }
            throwAnyError(task);
            throw new ExceptionGroup("A task group failed", failures);
        }
        if (cancellation != null) {
            throw cancellation;
        }
    }

    /** An {@code Error} must not be caught as an {@code Exception}. */
    private void throwAnyError(Task<?> task) {
        Throwable error =
                failures.stream().filter(Error.class::isInstance).findFirst().orElse(null);
        if (error != null) {
            report(task, "beside " + error, Suppression.attach(error, failures));
            throw (Error) error;
        }
    }

    /** It cannot wait, as its loop is closing or its task is pinned, so no failure of theirs will be thrown. */
    private void leaveChildren(Task<?> task, @Nullable Throwable thrown) {
        childrenLeft = true;
        if (!aborting && !task.loop.isClosed()) {
            abort();
        }
        if (cancelledParent) {
            task.uncancel();
        }
        if (thrown != null && !Cancellations.isOne(thrown)) {
            failures.add(thrown);
        }
        report(
                task,
                task.loop.isClosed() ? "and its loop was closed before it ended" : "and could not wait for its tasks",
                failures);
    }

    private static void report(Task<?> task, String circumstance, List<Throwable> lost) {
        String message = "A task group in " + task.subject() + " failed, " + circumstance;
        lost.forEach(failure ->
                task.loop.callExceptionHandler(ErrorReport.of(message, failure).withFuture(task)));
    }

    /** Returns the first cancellation that the parent received, starting from {@code cancellation}. */
    private @Nullable CancelledError awaitChildren(Task<?> task, @Nullable CancelledError cancellation) {
        while (!children.isEmpty()) {
            allDone = task.loop.createFuture();
            try {
                allDone.join();
            } catch (CancelledError error) {
                cancellation = cancellation != null ? cancellation : error;
                if (!aborting) {
                    abort();
                }
            }
        }
        return cancellation;
    }
}
