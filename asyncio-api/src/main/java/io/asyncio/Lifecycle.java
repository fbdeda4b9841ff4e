package io.asyncio;

import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.os.ExitGuard;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.OwnedDriver;
import io.asyncio.internal.scheduler.Owner;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.UnretrievedFailures;
import io.asyncio.net.BaseProtocol;
import io.asyncio.net.BaseTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a loop and closes it. */
final class Lifecycle implements Owner {
    /** Enough for finally blocks that await each other, and still an end for a task that will not stop. */
    private static final int PASSES_AT_HOST_SHUTDOWN = 1000;

    private final EventLoop loop;
    private final Scheduler scheduler;

    // Made beforehand, since a lack of memory may be why the loop ends.
    private final Runnable letTasksEnd = this::letTasksEnd;
    private final Runnable end = this::end;
    private final Runnable tearDown = this::tearDown;

    boolean leavesSignals;

    Lifecycle(EventLoop loop, Scheduler scheduler) {
        this.loop = loop;
        this.scheduler = scheduler;
    }

    /** Null if the JVM's exit is the host's concern. */
    @Nullable
    ExitGuard guardExit() {
        return leavesSignals ? null : ExitGuard.open();
    }

    OwnedDriver ownedDriver(String call) {
        if (scheduler.driver() instanceof OwnedDriver owned) {
            return owned;
        }
        throw new IllegalStateException(call + " is not for " + loop + ": its host runs it and shuts it down."
                + " Start work on it with Asyncio.runCoroutineThreadsafe");
    }

    private void checkRunnable(String call) {
        ownedDriver(call);
        CurrentLoop.checkNoneRuns(call);
        scheduler.checkOpen();
        if (scheduler.isRunning()) {
            throw new IllegalStateException(loop + " is already running; use Asyncio.runCoroutineThreadsafe");
        }
    }

    /**
     * Runs until stopped, or until the future that {@code goal} starts is done. Each interrupt of the caller runs
     * {@code onInterrupt} on the loop. Returns whether there was one.
     */
    boolean run(String call, Supplier<@Nullable Future<?>> goal, Runnable onInterrupt) {
        checkRunnable(call);
        Waiter stop = Waiter.running(null, scheduler::stop);
        @Nullable Future<?>[] awaited = {null};
        List<Job> interrupts = new ArrayList<>();
        try (ExitGuard guard = guardExit()) {
            scheduler.beginRun(() -> {
                scheduler.checkThread(call);
                Future<?> started = goal.get();
                if (started != null) {
                    started.addWaiter(stop);
                }
                awaited[0] = started;
            });
            Future<?> started = awaited[0];
            try {
                ownedDriver(call).run(started, () -> {
                    Job job = Job.of(onInterrupt);
                    interrupts.add(job);
                    scheduler.submit(job);
                });
            } finally {
                // None of these may reach into the next run. No lambda: this must work with no memory left.
                for (int i = 0; i < interrupts.size(); i++) {
                    interrupts.get(i).skip();
                }
                stop.skip();
                if (started != null) {
                    started.removeWaiter(stop);
                }
                scheduler.endRun();
            }
        }
        return !interrupts.isEmpty();
    }

    void close() {
        Shortage.awaitRoom();
        OwnedDriver driver = ownedDriver("close");
        if (scheduler.beginClose()) {
            driver.finish(end);
        }
    }

    @Override
    public void report(
            String message, Throwable failure, @Nullable BaseProtocol protocol, @Nullable BaseTransport transport) {
        loop.callExceptionHandler(new ErrorReport(message, failure, null, null, protocol, transport));
    }

    @Override
    public void await(Operation<?> operation) {
        new OperationFuture<>(loop, operation).join();
    }

    @Override
    public <L> @Nullable L as(Class<L> kind) {
        return kind.isInstance(loop) ? kind.cast(loop) : null;
    }

    @Override
    public String toString() {
        return loop.toString();
    }

    @Override
    public List<TaskThread> taskThreads() {
        return loop.tasks.snapshot().stream()
                .map(Task::thread)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean isPendingFrom(@Nullable Object result, int guard) {
        return result instanceof Future<?> future
                && future.loop == loop
                && future.madeUnder == guard
                && !future.isDone();
    }

    @Override
    public void closeWithHost() {
        Shortage.outlast(letTasksEnd);
        if (scheduler.beginClose()) {
            end();
        }
    }

    private void letTasksEnd() {
        loop.tasks.snapshot().forEach(task -> task.cancel("the host's event loop is shutting down"));
        for (int pass = 0; pass < PASSES_AT_HOST_SHUTDOWN && scheduler.hasWork(); pass++) {
            scheduler.runTimers();
            scheduler.runReady();
        }
    }

    private void end() {
        try {
            Shortage.outlast(tearDown);
        } finally {
            scheduler.endClose();
        }
    }

    private void report(UnretrievedFailures.Entry entry) {
        ErrorReport report = ErrorReport.of(entry.message(), entry.failure());
        loop.callExceptionHandler(entry.get() instanceof Future<?> future ? report.withFuture(future) : report);
    }

    private void tearDown() {
        for (Task<?> task; (task = loop.tasks.oldest()) != null; ) {
            task.unwind();
        }
        if (scheduler.driver() instanceof OwnedDriver owned
                && !scheduler.resources().isEmpty()) {
            owned.flushOutput();
        }
        scheduler.resources().terminateAll("its loop was closed");
        scheduler.resources().runAtClose();
        loop.defaultExecutor.close();
        scheduler.unretrieved().takeAll().forEach(this::report);
    }
}
