package io.asyncio;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.scheduler.Foreign;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The functions of Python's {@code asyncio} module, meant for a static import.
 *
 * <pre>{@code
 * List<Integer> sums = Asyncio.run(() -> {
 *     Task<Integer> a = createTask(() -> slowSum(1, 3, 5));
 *     Task<Integer> b = createTask(() -> slowSum(2, 4, 6));
 *     return await(gather(a, b));
 * });
 * }</pre>
 *
 * <p>Wherever a timeout may be null, null means no limit.
 */
public final class Asyncio {
    private Asyncio() {}

    // Loops

    /**
     * Runs {@code main} as a task on a new loop, blocking the caller, and returns its result or throws its exception.
     * Then it cleans up as {@link Runner#close} does: no task, connection or unsent byte is left.
     *
     * @throws InterruptedException after the clean-up, if SIGINT, SIGTERM or an interrupt of the caller cancelled it
     */
    public static <T extends @Nullable Object> T run(Awaitable<T> main) throws Exception {
        try (ExitGuard guard = ExitGuard.open();
                Runner runner = new Runner()) {
            return runner.run(main);
        }
    }

    /** As {@link #run(Awaitable)}, for a task with no result. */
    public static void run(Action main) throws Exception {
        try (ExitGuard guard = ExitGuard.open();
                Runner runner = new Runner()) {
            runner.run(main);
        }
    }

    /** The loop whose task or callback is calling. Throws {@link IllegalStateException} if there is none. */
    public static EventLoop getRunningLoop() {
        return CurrentLoop.running();
    }

    /** The running loop, or else the one that was set for this thread. As in Python 3.14, it never makes one. */
    public static EventLoop getEventLoop() {
        return CurrentLoop.get();
    }

    /** Sets, or with null clears, the loop that this thread means while none is running. */
    public static void setEventLoop(@Nullable EventLoop loop) {
        CurrentLoop.choose(loop);
    }

    /** A new loop from the implementation on the class path. The caller closes it. */
    public static EventLoop newEventLoop() {
        return CurrentLoop.create();
    }

    // Awaiting

    /**
     * Suspends until {@code awaitable} is done, then returns its result or throws its exception. A future that is
     * already done does not suspend. Cancelling the task cancels the future.
     */
    public static <T extends @Nullable Object> T await(Awaitable<T> awaitable) throws Exception {
        if (awaitable instanceof Future<T> future) {
            // It checks for a task itself.
            return future.await();
        }
        Task.current("await");
        return awaitable.await();
    }

    /**
     * Suspends until {@code stage} completes; its exception is unwrapped. Cancelling the task cancels the stage. If
     * anyone else cancels that, a {@link CancellationException} is thrown.
     */
    public static <T extends @Nullable Object> T await(CompletionStage<T> stage) throws Exception {
        EventLoop loop = Task.current("await").loop;
        // Not for a subclass, which may refuse these calls.
        if (stage instanceof CompletableFuture<T> plain
                && plain.getClass() == CompletableFuture.class
                && plain.isDone()
                && !plain.isCompletedExceptionally()) {
            return plain.join();
        }
        return Subscription.follow(loop, stage).await();
    }

    /**
     * Suspends until a Netty future is done. Cancelling the task cancels it, unless it is a channel's close future.
     *
     * @param none leave it out. It makes this the last choice for a future that is also a {@link CompletionStage}.
     */
    public static <T extends @Nullable Object> T await(java.util.concurrent.Future<T> future, Void... none)
            throws Exception {
        Task.current("await");
        return wrapFuture(future).await();
    }

    /** Suspends for {@code delay}. With zero or less, it only lets the others have one turn. */
    public static void sleep(Duration delay) {
        Task<?> task = Task.current("sleep");
        if (delay.isZero() || delay.isNegative()) {
            task.suspend(null);
        } else {
            Sleep.sleep(task, delay);
        }
    }

    // Tasks

    /** Starts {@code body} as a task in the running loop's next pass, in a copy of the current context. */
    public static <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body) {
        return getRunningLoop().createTask(body);
    }

    /** As {@link #createTask(Awaitable)}, for a body with no value. */
    public static Task<@Nullable Void> createTask(Action body) {
        return getRunningLoop().createTask(body);
    }

    /** As {@link #createTask(Awaitable)}, with options. */
    public static <T extends @Nullable Object> Task<T> createTask(Awaitable<T> body, TaskOptions options) {
        return getRunningLoop().createTask(body, options);
    }

    /** As {@link #createTask(Action)}, with options. */
    public static Task<@Nullable Void> createTask(Action body, TaskOptions options) {
        return getRunningLoop().createTask(body, options);
    }

    /** {@code awaitable} itself if it is a future, or else a new task that runs it. */
    public static <T extends @Nullable Object> Future<T> ensureFuture(Awaitable<T> awaitable) {
        return awaitable instanceof Future<T> future ? future : getEventLoop().createTask(awaitable);
    }

    /** As {@link #ensureFuture(Awaitable)}, for a body with no value. */
    public static Future<@Nullable Void> ensureFuture(Action body) {
        return getEventLoop().createTask(body);
    }

    /** The calling task, or null in a callback. Throws {@link IllegalStateException} if no loop is running. */
    public static @Nullable Task<?> currentTask() {
        getRunningLoop();
        return Task.currentOrNull();
    }

    /** The running loop's tasks that are not done, oldest first. */
    public static Set<Task<?>> allTasks() {
        return getRunningLoop().allTasks();
    }

    /**
     * Runs {@code body} with a new {@link TaskGroup}, then suspends until the group's tasks are done. If the caller is
     * cancelled, they are cancelled and awaited first.
     */
    public static void withTaskGroup(TaskGroup.Scope body) throws ExceptionGroup {
        TaskGroup group = new TaskGroup();
        group.run(() -> body.run(group));
    }

    /**
     * Suspends as {@link #withTaskGroup} does, and returns the body's value. The first failure, of the body or of a task,
     * is thrown as itself, with the others as suppressed.
     */
    public static <T extends @Nullable Object> T withTaskScope(Step<TaskGroup, T> body) throws Exception {
        TaskGroup group = new TaskGroup();
        try {
            return group.run(() -> body.apply(group));
        } catch (ExceptionGroup failures) {
            Joined.throwFirst(failures.exceptions());
            throw failures;
        }
    }

    /**
     * Suspends as {@link #withTaskScope(Step)} does, for a block with no value.
     *
     * @param none leave it out. It makes this the last choice for a lambda that could have a value.
     */
    public static void withTaskScope(TaskGroup.Scope body, Void... none) throws Exception {
        withTaskScope(group -> {
            body.run(group);
            return true;
        });
    }

    /**
     * Runs {@code body} in the calling task, and suspends whenever it does, but no cancellation or timeout from outside
     * reaches it. One that comes meanwhile is thrown at the task's next suspension after it. Timeouts and groups inside
     * the body work as usual, and it should have a timeout.
     */
    public static <T extends @Nullable Object, X extends Exception> T uncancellable(Body<T, X> body) throws X {
        return Task.current("uncancellable").runUncancellable(Waiting.checked("uncancellable", body));
    }

    /** Suspends as {@link #uncancellable(Body)} does, for a body with no value. */
    public static <X extends Exception> void uncancellable(VoidBody<X> body) throws X {
        uncancellable(Bodies.of(body));
    }

    // Several at once

    /**
     * A future of the results of {@code parts}, in their order. Lambdas are started as tasks. The first failure fails
     * it at once, and the other parts run on; a task group would cancel them. Cancelling it cancels the parts.
     */
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<List<T>> gather(
            Collection<? extends Awaitable<? extends T>> parts) {
        return Gathering.results(parts);
    }

    /** As {@link #gather(Collection)}. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<List<T>> gather(Awaitable<? extends T>... parts) {
        return Gathering.results(Arrays.asList(parts));
    }

    /** As {@link #gather(Collection)}, for bodies with no value, which give null, and futures among them. */
    @CheckReturnValue
    public static Future<List<@Nullable Object>> gather(Iterable<? extends Action> parts) {
        return Gathering.results(Bodies.ofAll(parts));
    }

    /** As {@link #gather(Iterable)}. */
    @CheckReturnValue
    public static Future<List<@Nullable Object>> gather(Action... parts) {
        return gather(Arrays.asList(parts));
    }

    /** As {@link #gather(Collection)}, but waits for every part and gives each one's result or exception. */
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<List<Settled<T>>> gatherSettled(
            Collection<? extends Awaitable<? extends T>> parts) {
        return Gathering.settled(parts);
    }

    /** As {@link #gatherSettled(Collection)}. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<List<Settled<T>>> gatherSettled(Awaitable<? extends T>... parts) {
        return Gathering.settled(Arrays.asList(parts));
    }

    /** As {@link #gatherSettled(Collection)}, for bodies with no value, and futures among them. */
    @CheckReturnValue
    public static Future<List<Settled<@Nullable Object>>> gatherSettled(Iterable<? extends Action> parts) {
        return Gathering.settled(Bodies.ofAll(parts));
    }

    /** As {@link #gatherSettled(Iterable)}. */
    @CheckReturnValue
    public static Future<List<Settled<@Nullable Object>>> gatherSettled(Action... parts) {
        return gatherSettled(Arrays.asList(parts));
    }

    /**
     * Suspends until the first of {@code parts} is done, cancels the others and waits for them, and gives the first's
     * result or exception. Lambdas are started as tasks. Cancelling the caller cancels them all, and waits for them.
     *
     * <p>If a loser fails all the same, that is thrown, or suppressed if the first failed. A loser's result is dropped, so
     * to take one item from several queues use {@link io.asyncio.sync.Select}.
     */
    public static <T extends @Nullable Object> T race(Collection<? extends Awaitable<? extends T>> parts)
            throws Exception {
        return Waiting.race(parts);
    }

    /** Suspends as {@link #race(Collection)} does. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public static <T extends @Nullable Object> T race(Awaitable<? extends T>... parts) throws Exception {
        return Waiting.race(Arrays.asList(parts));
    }

    /** Suspends as {@link #race(Collection)} does, for bodies with no value, and futures among them. */
    public static void race(Iterable<? extends Action> parts) throws Exception {
        Waiting.<@Nullable Object>race(Bodies.ofAll(parts));
    }

    /** Suspends as {@link #race(Iterable)} does. */
    public static void race(Action... parts) throws Exception {
        race(Arrays.asList(parts));
    }

    /**
     * The futures themselves, to be iterated once: {@code next} suspends until another is done. Cancelling the task, or
     * leaving the loop early, leaves them running.
     */
    @CheckReturnValue
    public static <F extends Future<?>> Iterable<F> inCompletionOrder(Collection<? extends F> futures) {
        Iterator<F> done = Waiting.inCompletionOrder(futures);
        return () -> done;
    }

    /** Suspends until all of {@code futures} are done. Cancelling the task leaves them running. */
    public static <F extends Future<?>> WaitResult<F> waitAll(Collection<? extends F> futures) {
        return waitAll(futures, null);
    }

    /** Suspends as {@link #waitAll(Collection)} does, and returns, without throwing, when the time is up. */
    public static <F extends Future<?>> WaitResult<F> waitAll(
            Collection<? extends F> futures, @Nullable Duration timeout) {
        return Waiting.until("waitAll", futures, timeout, done -> false);
    }

    /** Suspends until one of {@code futures} is done. Cancelling the task leaves them running. */
    public static <F extends Future<?>> WaitResult<F> waitAny(Collection<? extends F> futures) {
        return waitAny(futures, null);
    }

    /** Suspends as {@link #waitAny(Collection)} does, and returns, without throwing, when the time is up. */
    public static <F extends Future<?>> WaitResult<F> waitAny(
            Collection<? extends F> futures, @Nullable Duration timeout) {
        return Waiting.until("waitAny", futures, timeout, done -> true);
    }

    /** Suspends until one of {@code futures} has failed or all are done. Cancelling the task leaves them running. */
    public static <F extends Future<?>> WaitResult<F> waitFirstException(Collection<? extends F> futures) {
        return waitFirstException(futures, null);
    }

    /** Suspends as {@link #waitFirstException(Collection)} does, and returns, without throwing, when the time is up. */
    public static <F extends Future<?>> WaitResult<F> waitFirstException(
            Collection<? extends F> futures, @Nullable Duration timeout) {
        return Waiting.until("waitFirstException", futures, timeout, Future::hasFailed);
    }

    /**
     * Starts {@code parts}, and gives one awaitable for each, to be iterated once. Awaiting one suspends until the next
     * part is done and gives its outcome. Cancelling the task, or leaving the loop early, leaves the parts running.
     */
    @CheckReturnValue
    public static <T extends @Nullable Object> Iterable<Awaitable<T>> asCompleted(
            Collection<? extends Awaitable<? extends T>> parts) {
        return asCompleted(parts, null);
    }

    /** As {@link #asCompleted(Collection)}. Once the time is up, the remaining awaitables throw a timeout. */
    @CheckReturnValue
    public static <T extends @Nullable Object> Iterable<Awaitable<T>> asCompleted(
            Collection<? extends Awaitable<? extends T>> parts, @Nullable Duration timeout) {
        Iterator<Awaitable<T>> completions = new Completions<>(parts, timeout);
        return () -> completions;
    }

    /**
     * A future with the outcome of {@code awaitable}, which runs on if that future is cancelled. A failure that then has
     * nobody to go to is reported at once.
     */
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<T> shield(Awaitable<T> awaitable) {
        Future<T> inner = ensureFuture(awaitable);
        inner.loop.scheduler().checkThread("shield");
        return Shield.around(inner);
    }

    /** As {@link #shield(Awaitable)}, for a body with no value. */
    @CheckReturnValue
    public static Future<@Nullable Void> shield(Action body) {
        return shield(ensureFuture(body));
    }

    /** As {@link #shield(Awaitable)}, for a stage that others rely on. */
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<T> shield(CompletionStage<T> stage) {
        return shield(wrapFuture(stage));
    }

    // Timeouts

    /**
     * Runs {@code body} in the calling task, and suspends whenever it does. If {@code timeout} passes first, the body
     * is cancelled where it waits and a {@link TimeoutException} is thrown. Other cancellations pass through.
     */
    public static <T extends @Nullable Object, X extends Exception> T withTimeout(
            @Nullable Duration timeout, Body<T, X> body) throws X, TimeoutException {
        Task<?> task = Task.current("withTimeout");
        return Timeout.within(task, timeout, Waiting.checked("a timeout", body));
    }

    /** Suspends as {@link #withTimeout(Duration, Body)} does, for a body with no value. */
    public static <X extends Exception> void withTimeout(@Nullable Duration timeout, VoidBody<X> body)
            throws X, TimeoutException {
        withTimeout(timeout, Bodies.of(body));
    }

    /** Suspends as {@link #withTimeout(Duration, Body)} does, up to a deadline. */
    public static <T extends @Nullable Object, X extends Exception> T withTimeoutAt(
            @Nullable LoopTime deadline, Body<T, X> body) throws X, TimeoutException {
        return Timeout.at(deadline).run(body);
    }

    /** Suspends as {@link #withTimeoutAt(LoopTime, Body)} does, for a body with no value. */
    public static <X extends Exception> void withTimeoutAt(@Nullable LoopTime deadline, VoidBody<X> body)
            throws X, TimeoutException {
        Timeout.at(deadline).run(body);
    }

    /**
     * Suspends until {@code awaitable} is done. If {@code timeout} passes first, it cancels it, waits for it to end,
     * and throws a {@link TimeoutException}. Cancelling the task cancels it too.
     */
    public static <T extends @Nullable Object> T waitFor(Awaitable<T> awaitable, @Nullable Duration timeout)
            throws Exception {
        return Waiting.waitFor(awaitable, timeout);
    }

    /** Suspends as {@link #waitFor(Awaitable, Duration)} does, for a body with no value. */
    public static void waitFor(Action body, @Nullable Duration timeout) throws Exception {
        Waiting.waitFor(Bodies.of(body)::await, timeout);
    }

    /** Suspends as {@link #waitFor(Awaitable, Duration)} does, for a stage. */
    public static <T extends @Nullable Object> T waitFor(CompletionStage<T> stage, @Nullable Duration timeout)
            throws Exception {
        return waitFor(Subscription.follow(Task.current("waitFor").loop, stage), timeout);
    }

    /**
     * Suspends as {@link #waitFor(Awaitable, Duration)} does, for a Netty future.
     *
     * @param none leave it out. It makes this the last choice for a future that is also a {@link CompletionStage}.
     */
    public static <T extends @Nullable Object> T waitFor(
            java.util.concurrent.Future<T> future, @Nullable Duration timeout, Void... none) throws Exception {
        Task.current("waitFor");
        return waitFor(wrapFuture(future), timeout);
    }

    // Threads

    /**
     * Suspends while blocking {@code work} runs on the default executor, in a copy of the current context. Cancelling
     * the task keeps queued work from starting; work that has started runs on, and its outcome is dropped.
     */
    public static <T extends @Nullable Object> T toThread(Callable<T> work) throws Exception {
        EventLoop loop = Task.current("toThread").loop;
        Context context = Context.copyCurrent();
        return loop.runInExecutor(null, () -> context.run(work::call)).await();
    }

    /** Suspends as {@link #toThread(Callable)} does, for work with no value. */
    public static void toThread(Action work) throws Exception {
        toThread(Bodies.of(work)::await);
    }

    /**
     * Suspends as {@link #toThread(Callable)} does, but cancelling the task also interrupts the work. The task does not
     * wait for the work to end.
     */
    public static <T extends @Nullable Object> T toThreadInterruptibly(Callable<T> work) throws Exception {
        EventLoop loop = Task.current("toThreadInterruptibly").loop;
        Context context = Context.copyCurrent();
        return Work.startInterruptible(loop, loop.defaultExecutor.get(), () -> context.run(work::call))
                .await();
    }

    /** Suspends as {@link #toThreadInterruptibly(Callable)} does, for work with no value. */
    public static void toThreadInterruptibly(Action work) throws Exception {
        toThreadInterruptibly(Bodies.of(work)::await);
    }

    /**
     * A future of the current loop that follows {@code stage}. Cancelling it cancels the stage. If anyone else cancels
     * that, it fails with a {@link CancellationException}.
     */
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<T> wrapFuture(CompletionStage<T> stage) {
        return Subscription.follow(getEventLoop(), stage);
    }

    /**
     * As {@link #wrapFuture(CompletionStage)}, for a Netty future. One that can only be polled is refused.
     *
     * @param none leave it out. It makes this the last choice for a future that is also a {@link CompletionStage}.
     */
    @SuppressWarnings("unchecked") // A future that is also a stage has one result.
    @CheckReturnValue
    public static <T extends @Nullable Object> Future<T> wrapFuture(
            java.util.concurrent.Future<T> future, Void... none) {
        if (future instanceof CompletionStage<?> stage) {
            return wrapFuture((CompletionStage<T>) stage);
        }
        EventLoop loop = getEventLoop();
        loop.scheduler().checkThread("wrapFuture");
        Foreign<T> adapted = loop.scheduler().driver().adapt(future);
        if (adapted == null) {
            throw new IllegalArgumentException(
                    loop + " cannot be told when a " + future.getClass().getName()
                            + " is done. Use a CompletableFuture, or wait on another thread: toThread(() -> future.get())");
        }
        return Subscription.follow(loop, future, adapted);
    }

    /**
     * Starts {@code body} as a task on {@code loop}, in a copy of the caller's context. Thread-safe. Cancelling the
     * result cancels the task, and closing the loop cancels the result.
     */
    public static <T extends @Nullable Object> CompletableFuture<T> runCoroutineThreadsafe(
            Awaitable<T> body, EventLoop loop) {
        requireNonNull(body, "body");
        TaskOptions options = TaskOptions.DEFAULT.withContext(Context.copyCurrent());
        return Export.later(loop, () -> loop.createTask(body, options));
    }

    /** As {@link #runCoroutineThreadsafe(Awaitable, EventLoop)}, for a body with no value. */
    public static CompletableFuture<@Nullable Void> runCoroutineThreadsafe(Action body, EventLoop loop) {
        return runCoroutineThreadsafe(Bodies.of(body)::await, loop);
    }
}
