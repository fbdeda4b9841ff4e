package io.asyncio;

import io.asyncio.internal.diagnosis.HoldUp;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.scheduler.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs several main tasks, one after another, on one loop and in one context, and cleans up when it is closed.
 * {@link Asyncio#run} is the short form for one.
 *
 * <pre>{@code
 * try (Runner runner = new Runner(VirtualLoop::new)) {
 *     runner.run(() -> sleep(ofHours(1)));
 * }
 * }</pre>
 */
public final class Runner implements AutoCloseable {
    private static final Duration EXECUTOR_PATIENCE = Duration.ofMinutes(5);
    private static final Duration PATIENCE_WHEN_INTERRUPTED = Duration.ofSeconds(3);

    private static final String STUBBORN =
            "It was cancelled: let the CancelledError out, and give its clean-up a timeout";

    private final Supplier<? extends EventLoop> loopFactory;
    private final Context context = Context.copyCurrent();
    private @Nullable EventLoop loop;
    private boolean closed;
    private boolean leavesSignals;

    /** The first asks for an orderly end, and the second for an end now. Counted on the loop. */
    private int interrupts;

    /** A runner on a loop from {@link Asyncio#newEventLoop}. */
    public Runner() {
        this(CurrentLoop::create);
    }

    /** A runner on a loop from {@code loopFactory}, which it calls at its first use. */
    public Runner(Supplier<? extends EventLoop> loopFactory) {
        this.loopFactory = loopFactory;
    }

    /**
     * For a runner inside an app that has a shutdown of its own: SIGINT and SIGTERM no longer cancel its runs, or wait
     * for them. The app ends a run by cancelling its task, or by interrupting the caller. Returns this runner.
     */
    public Runner leaveSignalsToHost() {
        leavesSignals = true;
        return this;
    }

    /** The loop, which is also {@link Asyncio#getEventLoop} for the calling thread until the runner is closed. */
    public EventLoop loop() {
        if (closed) {
            throw new IllegalStateException("This Runner is closed; make a new one");
        }
        if (loop == null) {
            loop = loopFactory.get();
            CurrentLoop.choose(loop);
        }
        loop.lifecycle.leavesSignals = leavesSignals;
        return loop;
    }

    /**
     * Runs {@code main} as a task, blocking the caller until it is done. Other tasks stay as they are for the next run.
     *
     * @throws InterruptedException if SIGINT, SIGTERM or an interrupt of the caller cancelled the task. A second
     *     interrupt stops waiting for it.
     */
    public <T extends @Nullable Object> T run(Awaitable<T> main) throws Exception {
        context.variables.captureAmbient();
        return run(main, context);
    }

    /** As {@link #run(Awaitable)}, for a task with no result. */
    public void run(Action main) throws Exception {
        context.variables.captureAmbient();
        run(main, context);
    }

    /** As {@link #run(Awaitable)}, in {@code context} instead of the runner's own. */
    public <T extends @Nullable Object> T run(Awaitable<T> main, Context context) throws Exception {
        return runToEnd(Task.withValue(idleLoop(), Waiting.checked("run", main), "main", context.variables));
    }

    /** As {@link #run(Awaitable, Context)}, for a task with no result. */
    public void run(Action main, Context context) throws Exception {
        runToEnd(Task.withNoValue(idleLoop(), main, "main", context.variables));
    }

    private EventLoop idleLoop() {
        CurrentLoop.checkNoneRuns("run");
        return loop();
    }

    private <T extends @Nullable Object> T runToEnd(Task<T> task) throws Exception {
        EventLoop running = task.loop;
        interrupts = 0;
        boolean interrupted;
        List<HoldUp> holdUps = new ArrayList<>(1);
        try {
            interrupted = running.lifecycle.run("run", task::startSoon, () -> {
                if (task.isDone()) {
                    return;
                }
                if (++interrupts == 1) {
                    task.cancel("the program was interrupted");
                    holdUps.add(new HoldUp(running, () -> describe(List.of(task)), STUBBORN));
                } else {
                    running.stop();
                }
            });
        } finally {
            holdUps.forEach(HoldUp::close);
        }
        if (interrupted && interrupts == 0) {
            // It came too late to cancel anything, so it is the caller's to see.
            Thread.currentThread().interrupt();
        }
        if (interrupts > 0 && (!task.isDone() || task.isCancelled())) {
            throw new InterruptedException("The run was interrupted, and its main task cancelled");
        }
        return EventLoop.resultOfRun(task);
    }

    /**
     * Cancels the remaining tasks and waits for them, gives callbacks four more iterations, flushes and closes every
     * transport and server, waits up to five minutes for the default executor, and closes the loop. After an interrupt,
     * the transports and the executor get three seconds each.
     */
    @Override
    public void close() {
        EventLoop closing = loop;
        if (closing != null && !closed) {
            CurrentLoop.checkNoneRuns("Runner.close");
        }
        closed = true;
        if (closing == null) {
            return;
        }
        if (closing.isClosed()) {
            CurrentLoop.forget(closing);
            return;
        }
        int interruptsBefore = interrupts;
        try (ExitGuard guard = closing.lifecycle.guardExit();
                closing) {
            if (closing.scheduler().causeOfRuin() != null) {
                // It cannot run again, and the last run has thrown why.
                return;
            }
            endTasks(closing);
            finishCallbacks(closing);
            endTransports(closing);
            // Connections that were accepted or ended meanwhile may have started more.
            endTasks(closing);
            endExecutor(closing);
        } finally {
            CurrentLoop.forget(closing);
            if (interrupts > interruptsBefore) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void endTasks(EventLoop closing) {
        List<Task<?>> tasks = closing.tasks.snapshot();
        if (tasks.isEmpty()) {
            return;
        }
        tasks.forEach(Future::cancel);
        Future<@Nullable Void> ended = closing.createFuture();
        int[] left = {tasks.size()};
        for (Task<?> task : tasks) {
            task.addWaiter(Waiter.running(null, () -> {
                if (--left[0] == 0) {
                    ended.succeed(null);
                }
            }));
        }
        try (HoldUp holdUp = new HoldUp(closing, () -> describe(tasks), STUBBORN)) {
            runUntil(closing, ended, false);
        }
    }

    private static List<String> describe(List<Task<?>> tasks) {
        return tasks.stream()
                .filter(task -> !task.isDone())
                .map(task -> HoldUp.describe(
                        "task '" + task.name() + "'", task.stack().toArray(StackTraceElement[]::new)))
                .toList();
    }

    /** CPython's clean-up takes four more iterations, in which the done callbacks of the last tasks get their turn. */
    private void finishCallbacks(EventLoop closing) {
        if (closing.scheduler().isPassDue() || !closing.scheduler().resources().isEmpty()) {
            Future<@Nullable Void> ended = closing.createFuture();
            closing.callSoon(() -> closing.callSoon(() -> closing.callSoon(() -> ended.succeed(null))));
            runUntil(closing, ended, false);
            endTasks(closing);
        }
    }

    private void endTransports(EventLoop closing) {
        Resources open = closing.scheduler().resources();
        if (open.isEmpty()) {
            return;
        }
        Future<@Nullable Void> ended = closing.createFuture();
        open.whenEmpty(() -> ended.succeed(null));
        closing.callSoon(open::closeAll);
        // Such as a reconnect from connectionLost, which nobody else would close.
        open.whenAdded(late -> closing.callSoon(late::close));
        // A pass later, for the done callback of a handler that the last loss has ended.
        runUntil(closing, following(ended), true);
        open.whenAdded(null);
    }

    private void endExecutor(EventLoop closing) {
        Duration patience = interrupts > 0 ? PATIENCE_WHEN_INTERRUPTED : EXECUTOR_PATIENCE;
        boolean working = closing.scheduler().executorJobs() > 0;
        Future<Boolean> ended = closing.shutdownDefaultExecutor(patience);
        Supplier<List<String>> busy = () -> closing.defaultExecutor
                .busyThreads()
                .map(thread -> HoldUp.describe("the work on " + thread.getName(), thread.getStackTrace()))
                .toList();
        try (HoldUp holdUp = interrupts > 0
                ? null
                : new HoldUp(closing, busy, "A cancellation does not stop work from toThread: give it a limit")) {
            if (!ended.isDone()) {
                runUntil(closing, following(ended), true);
            }
        }
        if (working && !(ended.hasResult() && ended.value())) {
            Log.warn(
                    "Closing " + closing + " although work from toThread or runInExecutor is still running: "
                            + String.join(", ", busy.get()),
                    null);
        }
    }

    private static Future<@Nullable Void> following(Future<?> goal) {
        Future<@Nullable Void> follower = goal.loop.createFuture();
        goal.addWaiter(Waiter.running(null, () -> follower.succeed(null)));
        return follower;
    }

    /** Interrupts complete {@code enough} early. */
    private void runUntil(EventLoop closing, Future<@Nullable Void> enough, boolean limitedWhenInterrupted) {
        Runnable hurry = () -> {
            if (interrupts > 1) {
                enough.succeed(null);
            } else if (interrupts == 1 && limitedWhenInterrupted) {
                closing.callLater(PATIENCE_WHEN_INTERRUPTED, () -> enough.succeed(null));
            }
        };
        hurry.run();
        // A loop, because clean-up code may call stop.
        while (!enough.isDone()) {
            closing.lifecycle.run("Runner.close", () -> enough, () -> {
                interrupts++;
                hurry.run();
            });
        }
    }
}
