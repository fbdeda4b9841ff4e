package io.asyncio;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.ambient.Ambient;
import io.asyncio.internal.baton.TaskMode;
import io.asyncio.internal.baton.TaskThreads;
import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.TaskName;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Variables;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A coroutine that runs beside the loop's other tasks, and the future of its result. It has a thread of its own, so
 * stack traces, debuggers and {@code ThreadLocal}s work per task. The loop holds it until it is done.
 *
 * @param <T> its result
 */
public final class Task<T extends @Nullable Object> extends Future<T> {
    private static final AtomicLong SERIALS = new AtomicLong();
    private static final int DEEPEST_EAGER_START = 256;

    private final long serial = SERIALS.incrementAndGet();
    private final Variables variables;
    private final Stepper step = new Stepper();
    private @Nullable String name;
    private @Nullable VoidBody<?> body;

    /** Whether the body is a {@link Body} whose value is the result. */
    private final boolean hasValue;

    private @Nullable TaskThread thread;

    /** What it is suspended on. Null while it runs, and while it only lets others have a turn. */
    private @Nullable Future<?> awaited;

    private int cancelRequests;
    private boolean mustCancel;
    private boolean cancelUnderWay;
    private @Nullable Mask mask;

    /** How many requests a mask has kept back that it has not been told of yet. */
    private int deferred;

    private @Nullable String cancelMessage;

    /** Its links in the loop's {@link TaskList}. */
    @Nullable
    Task<?> older;

    @Nullable
    Task<?> newer;

    private Task(EventLoop loop, VoidBody<?> body, boolean hasValue, @Nullable String name, Variables variables) {
        super(loop);
        this.hasValue = hasValue;
        this.body = requireNonNull(body, "body");
        this.name = name;
        this.variables = variables;
    }

    static <T extends @Nullable Object> Task<T> withValue(
            EventLoop loop, Body<T, ?> body, @Nullable String name, Variables variables) {
        return new Task<>(loop, body, true, name, variables);
    }

    /** It takes the body with no adapter, since each frame on a task's stack slows its switches and its exceptions. */
    static Task<@Nullable Void> withNoValue(
            EventLoop loop, VoidBody<?> body, @Nullable String name, Variables variables) {
        return new Task<>(loop, body, false, name, variables);
    }

    static Task<?> current(String suspendingCall) {
        return ((Task<?>.Stepper) TaskThread.require(suspendingCall).body()).task();
    }

    static @Nullable Task<?> currentOrNull() {
        TaskThread running = TaskThread.current();
        return running == null ? null : ((Task<?>.Stepper) running.body()).task();
    }

    /** The name that it was given, or {@code Task-N}. */
    public String name() {
        return presentName().toString();
    }

    TaskName presentName() {
        return new TaskName(name, serial);
    }

    /** Renames it and its thread. */
    public void setName(String name) {
        loop.scheduler().checkThread("Task.setName");
        this.name = requireNonNull(name, "name");
        if (thread != null) {
            thread.thread().setName(name);
        }
    }

    /** The context that it runs in. */
    public Context context() {
        return new Context(variables);
    }

    /** Where it is now, innermost frame first; empty before it starts and after it ends. Thread-safe. */
    public List<StackTraceElement> stack() {
        TaskThread started = thread;
        return started == null ? List.of() : List.of(started.thread().getStackTrace());
    }

    /**
     * Asks the task to stop: it cancels what the task awaits, and a {@link CancelledError} is thrown where the task is
     * suspended. The task may clean up, or even refuse, so it is not done until it ends. Returns false if it is done.
     */
    @Override
    public boolean cancel(@Nullable String message) {
        loop.scheduler().checkThread("Task.cancel");
        return cancelFrom(null, message);
    }

    /** The innermost call of {@code uncancellable} that it is in. */
    @Nullable
    Mask mask() {
        return mask;
    }

    /** Cancels it on behalf of a timeout or a group that began in {@code scope}. */
    boolean cancelFrom(@Nullable Mask scope, @Nullable String message) {
        if (body == null) {
            return false;
        }
        if (mask != null && mask != scope) {
            mask.defer(scope, message);
            return true;
        }
        if (cancelUnderWay) {
            leaveCycle(message);
            return true;
        }
        if (CancelWalk.relayOf(awaited) != null) {
            return CancelWalk.cancel(loop, step, message);
        }
        // The usual case needs no walk, and so no memory.
        cancelRequests++;
        cancelUnderWay = true;
        boolean accepted = false;
        try {
            accepted = awaited != null && awaited.cancel(message);
        } finally {
            step.endCancel(accepted, message);
        }
        return true;
    }

    /** Null while cancellations stop here. */
    CancelWalk.@Nullable Relay relay() {
        return mask == null ? step : null;
    }

    <V extends @Nullable Object, X extends Exception> V runUncancellable(Body<V, X> masked) throws X {
        Mask entered = new Mask(mask, cancelRequests, undelivered(), cancelMessage);
        mask = entered;
        cancelRequests = 0;
        dropPendingCancellation();
        try {
            return masked.await();
        } finally {
            mask = entered.outer;
            cancelRequests = entered.requestsBefore + entered.deferred;
            deferred = entered.undeliveredBefore + entered.deferred;
            mustCancel = deferred > 0;
            cancelMessage = entered.message;
        }
    }

    /** The cancellation came round to this task again, so what it awaits is waiting for it. Wake it regardless. */
    private void leaveCycle(@Nullable String message) {
        mustCancel = true;
        cancelMessage = message;
        if (awaited != null && !awaited.isDone()) {
            awaited.removeWaiter(step);
            awaited = null;
            loop.scheduler().enqueue(step);
        }
    }

    /**
     * How many cancel requests are outstanding: calls of {@code cancel} less calls of {@link #uncancel}. Of those that
     * reach it through one other task or gather while no task runs, 64 at most are counted.
     */
    public int cancelling() {
        return cancelRequests;
    }

    /**
     * Withdraws one cancel request and returns how many remain. Code that swallows a cancellation on purpose calls it,
     * so that enclosing timeouts and task groups can still tell their own cancellation from another's.
     */
    public int uncancel() {
        loop.scheduler().checkThread("Task.uncancel");
        loop.tasks.epoch++;
        if (cancelRequests > 0 && --cancelRequests == 0) {
            dropPendingCancellation();
        }
        return cancelRequests;
    }

    /** How many of the outstanding cancel requests it has already been told of. */
    int deliveredCancellations() {
        return Math.max(0, cancelRequests - undelivered());
    }

    private int undelivered() {
        return Math.max(deferred, mustCancel ? 1 : 0);
    }

    int deferredCancellations() {
        return deferred;
    }

    /** Takes back a request that a mask has kept back, unless it has been thrown since. */
    void withdrawDeferred() {
        if (deferred > 0 && --deferred == 0) {
            mustCancel = false;
        }
    }

    /** Keeps a cancellation that has been withdrawn from being thrown, although earlier ones are outstanding. */
    void dropPendingCancellation() {
        deferred = 0;
        mustCancel = false;
    }

    @Override
    void checkSettable(String what) {
        throw new IllegalStateException(this + " takes its outcome from its body; to end it early, cancel it");
    }

    @Override
    String subject() {
        return presentName().subject();
    }

    @Override
    Supplier<String> subjectForLater() {
        return createdAt() == null ? presentName()::subject : super.subjectForLater();
    }

    @Nullable
    Future<?> awaited() {
        return awaited;
    }

    @Nullable
    TaskThread thread() {
        return thread;
    }

    boolean holdsLoop() {
        TaskThread started = thread;
        return started != null && started.holdsBaton();
    }

    // On the loop's thread, unless the baton's holder is starting it

    Task<T> startSoon() {
        loop.tasks.add(this);
        loop.scheduler().enqueue(step);
        return this;
    }

    void startEagerly() {
        if (loop.scheduler().nesting() > DEEPEST_EAGER_START) {
            throw new IllegalStateException("More than " + DEEPEST_EAGER_START + " eager starts are nested, which would"
                    + " overflow the loop's stack; start this task without withEagerStart");
        }
        TaskThread starter = TaskThread.current();
        loop.scheduler().onLoop(() -> {
            // Only here, since a starter that is pinned may be refused.
            loop.tasks.add(this);
            try {
                advance(TaskThreads.forEagerTask(loop.scheduler(), starter));
            } catch (Throwable failure) {
                loop.scheduler().failed(step, failure);
            }
        });
    }

    /** Ends it, as its loop closes. Every suspension now throws, so one resumption is enough. */
    void unwind() {
        if (awaited != null) {
            awaited.removeWaiter(step);
        }
        step.skip();
        mustCancel = true;
        advance(null);
    }

    /** {@code mode} is for a start that is not the loop's own. */
    private void advance(@Nullable TaskMode mode) {
        if (body != null && thread == null) {
            startThread(mode != null ? mode : TaskThreads.forLoopsTask(loop.scheduler()));
        }
        if (body != null) {
            loop.tasks.epoch++;
            requireNonNull(thread).resume();
            loop.tasks.epoch++;
        }
        if (body == null) {
            settle();
            return;
        }
        // Only now, so that a suspension that fails to happen leaves nothing behind.
        Future<?> future = awaited;
        if (future == null) {
            loop.scheduler().enqueue(step);
        } else {
            future.addWaiter(step);
            if (mustCancel && future.cancel(cancelMessage) && awaited != null) {
                dropPendingCancellation();
            }
        }
    }

    private void startThread(TaskMode mode) {
        if (mustCancel) {
            body = null;
            return;
        }
        try {
            thread = TaskThreads.start(loop.scheduler(), step, variables, name != null ? name : "asyncio-task", mode);
        } catch (Throwable noThread) {
            step.endedBy(noThread);
        }
    }

    /** Gives it the outcome of its body. If that fails for lack of memory, it can be done again. */
    @SuppressWarnings("NullAway") // With no failure and no cancellation, the body has returned it.
    private void settle() {
        if (step.thrown == null && mustCancel) {
            markCancelled(cancelMessage);
        } else if (step.thrown == null) {
            succeed(step.returned);
        } else {
            step.thrown = Cancellations.orItsCleanUpFailure(step.thrown);
            if (step.thrown instanceof CancelledError) {
                markCancelled(step.thrown);
            } else if (step.thrown instanceof LoopClosedError) {
                markCancelled(step.thrown.getMessage());
            } else {
                fail(step.thrown);
            }
        }
        loop.tasks.remove(this);
        thread = null;
        step.returned = null;
        step.thrown = null;
    }

    // On the task's thread

    /** Returns when {@code future} is done, or throws if this task is cancelled instead. */
    @SuppressWarnings("ReferenceEquality")
    void waitFor(Future<?> future) {
        if (future.isDone()) {
            return;
        }
        if (future.loop != loop) {
            throw new IllegalStateException(subject() + " of " + loop + " cannot await " + future + " of " + future.loop
                    + "; await its toCompletableFuture() instead");
        }
        if (future == this) {
            throw new IllegalStateException(subject() + " cannot await itself: it would never end");
        }
        suspend(future);
    }

    /** Suspends until {@code future} is done, or for one pass of the loop if it is null. */
    void suspend(@Nullable Future<?> future) {
        Scheduler scheduler = loop.scheduler();
        if (!scheduler.isClosed()) {
            awaited = future;
            try {
                requireNonNull(thread).suspend();
            } finally {
                awaited = null;
            }
        }
        if (scheduler.isClosed()) {
            throw new LoopClosedError(this);
        }
        if (mustCancel) {
            dropPendingCancellation();
            throw cancellationDespite(future);
        }
    }

    private CancelledError cancellationDespite(@Nullable Future<?> future) {
        if (future != null && future.isCancelled()) {
            return future.cancelledError();
        }
        if (future != null && future.hasResult()) {
            future.resultMissed();
        }
        Throwable failure = future == null ? null : future.retrieveFailure();
        if (failure instanceof CancelledError passedOn) {
            return new CancelledError(passedOn.getMessage());
        }
        CancelledError cancellation = new CancelledError(cancelMessage);
        if (failure != null) {
            cancellation.addSuppressed(failure);
            cancellation.overtaken = failure;
        }
        return cancellation;
    }

    /** The one job that advances the task, whether it waits in the ready queue or on a future. */
    private final class Stepper extends Waiter implements TaskThread.Body, CancelWalk.Relay {
        private @Nullable T returned;
        private @Nullable Throwable thrown;
        private CancelWalk.@Nullable Visits visits;

        @Override
        protected void run() {
            advance(null);
        }

        @Override
        @SuppressWarnings("unchecked") // Only withValue sets hasValue.
        public void runOnTaskThread() {
            try (Ambient.Scope scope = Ambient.isCarried() ? variables.restoreAmbient() : null) {
                if (hasValue) {
                    returned = ((Body<T, ?>) requireNonNull(body)).await();
                } else {
                    requireNonNull(body).run();
                }
            } catch (Throwable failure) {
                thrown = failure;
            }
            body = null;
        }

        @Override
        public void endedBy(Throwable failure) {
            thrown = failure;
            body = null;
        }

        @Override
        protected boolean isRepeatable() {
            return body == null;
        }

        @Override
        public @Nullable List<? extends Future<?>> beginCancel() {
            if (body == null || cancelUnderWay) {
                return null;
            }
            cancelRequests++;
            cancelUnderWay = true;
            return awaited == null ? List.of() : List.of(awaited);
        }

        @Override
        public boolean endCancel(boolean accepted, @Nullable String message) {
            cancelUnderWay = false;
            if (!accepted) {
                mustCancel = true;
                cancelMessage = message;
            }
            return true;
        }

        @Override
        public CancelWalk.Visits visits() {
            visits = visits != null ? visits : new CancelWalk.Visits();
            return visits;
        }

        @Override
        public TaskName name() {
            return presentName();
        }

        @Override
        public String describeStep() {
            return subjectAndOrigin()
                    + Frames.firstOfUser(stack().toArray(StackTraceElement[]::new))
                            .map(line -> ", on its way to " + line + ",")
                            .orElse("");
        }

        @Override
        Task<?> task() {
            return Task.this;
        }
    }
}
