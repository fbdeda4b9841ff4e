package io.asyncio;

import io.asyncio.internal.runtime.ExitGuard;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.OwnedDriver;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.UnretrievedFailures;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a loop and closes it. */
final class Lifecycle {
    /** Enough for finally blocks that await each other, and still an end for a task that will not stop. */
    private static final int PASSES_AT_HOST_SHUTDOWN = 1000;

    private final EventLoop loop;
    private final Scheduler scheduler;

    Lifecycle(EventLoop loop, Scheduler scheduler) {
        this.loop = loop;
        this.scheduler = scheduler;
    }

    OwnedDriver ownedDriver(String call) {
        if (scheduler.driver() instanceof OwnedDriver owned) {
            return owned;
        }
        throw new IllegalStateException(call + " is not for " + loop + ": its host runs it and shuts it down."
                + " Start work on it with Asyncio.runCoroutineThreadsafe");
    }

    /** Throws what a run would, before the caller starts a task for it. */
    void checkRunnable(String call) {
        ownedDriver(call);
        CurrentLoop.checkNoneRuns(call);
        scheduler.checkOpen();
        if (scheduler.isRunning()) {
            throw new IllegalStateException(loop + " is already running; use Asyncio.runCoroutineThreadsafe");
        }
    }

    /**
     * Runs until stopped, or until {@code goal} is done. Each interrupt of the caller runs {@code onInterrupt} on the
     * loop. Returns whether there was one.
     */
    boolean run(String call, @Nullable Future<?> goal, Runnable onInterrupt) {
        checkRunnable(call);
        Waiter stop = Waiter.running(null, scheduler::stop);
        if (goal != null) {
            scheduler.checkThread(call);
            goal.addWaiter(stop);
        }
        List<Job> interrupts = new ArrayList<>();
        try (ExitGuard guard = ExitGuard.open()) {
            scheduler.beginRun();
            try {
                ownedDriver(call).run(scheduler, goal, () -> {
                    Job job = Job.of(onInterrupt);
                    interrupts.add(job);
                    scheduler.submit(job);
                });
            } finally {
                // None of these may reach into the next run.
                interrupts.forEach(Job::skip);
                stop.skip();
                if (goal != null) {
                    goal.removeWaiter(stop);
                }
                scheduler.endRun();
            }
        }
        return !interrupts.isEmpty();
    }

    void close() {
        OwnedDriver driver = ownedDriver("close");
        if (scheduler.beginClose()) {
            driver.finish(this::tearDown);
        }
    }

    /** On a host's thread, which will run nothing more for us. */
    void closeWithHost() {
        loop.tasks.snapshot().forEach(task -> task.cancel("the host's event loop is shutting down"));
        for (int pass = 0; pass < PASSES_AT_HOST_SHUTDOWN && scheduler.hasWork(); pass++) {
            scheduler.runTimers();
            scheduler.runReady();
        }
        if (scheduler.beginClose()) {
            tearDown();
        }
    }

    private void report(UnretrievedFailures.Entry entry) {
        ErrorReport report = ErrorReport.of(entry.message(), entry.failure());
        loop.callExceptionHandler(entry.get() instanceof Future<?> future ? report.withFuture(future) : report);
    }

    private void tearDown() {
        try {
            for (Task<?> task; (task = loop.tasks.oldest()) != null; ) {
                task.unwind();
            }
            if (scheduler.driver() instanceof OwnedDriver owned
                    && !scheduler.resources().isEmpty()) {
                owned.flushOutput(scheduler);
            }
            scheduler.resources().terminateAll("its loop was closed");
            List.copyOf(loop.atClose).forEach(Runnable::run);
            loop.atClose.clear();
            loop.defaultExecutor.close();
            scheduler.unretrieved().takeAll().forEach(this::report);
        } finally {
            scheduler.endClose();
        }
    }
}
