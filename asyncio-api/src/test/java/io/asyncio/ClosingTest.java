package io.asyncio;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.hang;
import static io.asyncio.Checks.reportsOf;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.sync.AsyncBarrier;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

final class ClosingTest {
    private final VirtualLoop loop = new VirtualLoop();
    private final List<String> events = new ArrayList<>();

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void suspendedTasksAreUnwoundAndTheirThreadsEnd() throws Exception {
        List<Thread> threads = new ArrayList<>();
        Task<?> task = loop.createTask(() -> {
            threads.add(Thread.currentThread());
            try {
                hang();
            } catch (CancelledError | RuntimeException e) {
                events.add("caught");
            } finally {
                events.add("finally");
            }
        });
        loop.runUntilIdle();

        loop.close();

        assertEquals(List.of("finally"), events);
        assertTrue(task.isCancelled());
        threads.get(0).join(30_000);
        assertFalse(threads.get(0).isAlive());
    }

    @Test
    void everyLaterSuspensionThrowsAgain() throws Exception {
        loop.createTask(() -> {
            assertFails(Error.class, Checks::hang, "was closed while task");
            assertFails(Error.class, () -> sleep(ZERO), "cannot suspend again");
            assertFails(Error.class, () -> sleep(ofSeconds(1)), "cannot suspend again");
            events.add("three times");
        });
        loop.runUntilIdle();

        loop.close();

        assertEquals(List.of("three times"), events);
    }

    @Test
    void whatHasNotStartedNeverDoes() {
        Task<?> task = loop.createTask(() -> events.add("task"));
        loop.callSoon(() -> events.add("soon"));
        loop.callLater(ZERO, () -> events.add("timer"));

        loop.close();

        assertEquals(List.of(), events);
        assertTrue(task.isCancelled());
    }

    @Test
    void otherThreadsAreNotLeftWaiting() throws Exception {
        CompletableFuture<?> started = Asyncio.runCoroutineThreadsafe(Checks::hang, loop);
        CompletableFuture<?> view = loop.createFuture().toCompletableFuture();
        loop.runUntilIdle();
        CompletableFuture<?> queued = Asyncio.runCoroutineThreadsafe(Checks::hang, loop);

        loop.close();

        assertTrue(started.isCancelled() && view.isCancelled() && queued.isCancelled());
    }

    @Test
    void aClosedLoopRefusesWork() {
        loop.close();

        assertTrue(loop.isClosed());
        for (Executable call : List.<Executable>of(
                () -> loop.callSoon(() -> {}),
                () -> loop.callSoonThreadsafe(() -> {}),
                () -> loop.callLater(ZERO, () -> {}),
                () -> loop.createTask(() -> 1),
                () -> loop.runInExecutor(null, () -> 1),
                () -> loop.runUntilComplete(() -> 1),
                () -> Asyncio.runCoroutineThreadsafe(() -> 1, loop),
                loop::runForever)) {
            assertFails(IllegalStateException.class, call, loop + " is closed", "newEventLoop");
        }
        assertThrows(RejectedExecutionException.class, () -> loop.execute(() -> {}));
    }

    @Test
    void aRunningLoopCannotBeClosed() throws Exception {
        loop.runUntilComplete(() -> assertFails(IllegalStateException.class, loop::close, "while it runs"));

        assertFalse(loop.isClosed());
    }

    @Test
    void aConditionWhoseLockIsHeldElsewhereUnwindsQuietly() throws Exception {
        List<ErrorReport> reports = reportsOf(loop);
        AsyncCondition condition = new AsyncCondition();
        loop.createTask(() -> condition.hold(() -> condition.await()));
        loop.createTask(() -> condition.hold(Checks::hang));
        loop.runUntilIdle();

        loop.close();

        assertEquals(List.of(), reports);
    }

    @Test
    void aBarrierThatIsPartWayThroughDrainingUnwindsQuietly() throws Exception {
        List<ErrorReport> reports = reportsOf(loop);
        AsyncBarrier barrier = new AsyncBarrier(3);
        List<Task<Integer>> tasks = List.of(
                loop.createTask(barrier::await), loop.createTask(barrier::await), loop.createTask(barrier::await));
        loop.stop();
        loop.runForever();

        loop.close();

        assertEquals(List.of(), reports);
        assertEquals(
                List.of(true, true, false),
                tasks.stream().map(Task::isCancelled).toList());
    }

    @Test
    void failuresThatAGroupWasStillHoldingAreReported() throws Exception {
        List<ErrorReport> reports = reportsOf(loop);
        IOException failure = new IOException();
        loop.createTask(() -> withTaskGroup(group -> {
            group.createTask(() -> {
                try {
                    hang();
                } finally {
                    hang();
                }
            });
            group.createTask(throwing(failure));
        }));
        loop.runUntilIdle();

        loop.close();

        assertEquals(
                List.of(failure), reports.stream().map(ErrorReport::exception).toList());
    }
}
