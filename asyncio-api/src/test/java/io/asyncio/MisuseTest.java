package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.reportsOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncBarrier;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncEvent;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.AsyncSemaphore;
import io.asyncio.testing.VirtualLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

final class MisuseTest {
    /** None of these would have to wait, and each must be refused all the same. */
    private static List<Executable> suspendingCalls(Future<Integer> done) {
        return List.of(
                () -> sleep(ZERO),
                () -> await(done),
                done::await,
                done::join,
                () -> await(() -> 1),
                () -> await(CompletableFuture.completedFuture(1)),
                () -> waitFor(done, null),
                () -> Asyncio.waitAll(List.of(done)),
                () -> withTimeout(ofSeconds(1), () -> 1),
                () -> Asyncio.withTimeoutAt(null, () -> 1),
                () -> Asyncio.withTaskGroup(group -> {}),
                () -> toThread(() -> 1),
                () -> new AsyncLock().acquire(),
                () -> new AsyncSemaphore(1).acquire(),
                () -> new AsyncEvent().await(),
                () -> new AsyncCondition().awaitUntil(() -> true),
                () -> new AsyncBarrier(1).await(),
                () -> new AsyncQueue<Integer>().put(1),
                () -> new AsyncQueue<Integer>().join());
    }

    @Test
    void aSuspendingCallOutsideATaskShowsTheFix() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            List<ErrorReport> reports = reportsOf(loop);
            Future<Integer> done = loop.createFuture();
            done.setResult(1);
            for (Executable call : suspendingCalls(done)) {
                assertFails(IllegalStateException.class, call, "only a task may call it", "Asyncio.run(");
                loop.callSoon(() -> assertFails(IllegalStateException.class, call, "This is a callback", "createTask"));
            }

            loop.runUntilIdle();

            assertEquals(List.of(), reports);
        }
    }

    @Test
    @Tag("H4")
    void aChangeFromAnotherThreadNamesCallSoonThreadsafeAndChangesNothing() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Task<?> task = currentTask();
            Future<Integer> future = loop.createFuture();
            Handle soon = loop.callSoon(() -> {});
            Handle later = loop.callLater(ofSeconds(1000), () -> {});
            AsyncEvent event = new AsyncEvent();
            AsyncQueue<Integer> queue = new AsyncQueue<>();
            AsyncSemaphore semaphore = new AsyncSemaphore(0);
            TaskGroup group = new TaskGroup();
            Timeout timeout = Timeout.after(null);
            List<Executable> changes = List.of(
                    () -> loop.callSoon(() -> {}),
                    () -> loop.callLater(ZERO, () -> {}),
                    () -> loop.createTask(() -> 1),
                    () -> loop.runInExecutor(null, () -> 1),
                    () -> loop.setExceptionHandler(null),
                    loop::stop,
                    () -> future.setResult(1),
                    () -> future.setException(new Exception()),
                    () -> future.addDoneCallback(done -> {}),
                    () -> Asyncio.gather(future),
                    () -> Asyncio.shield(future),
                    future::cancel,
                    task::cancel,
                    task::uncancel,
                    soon::cancel,
                    later::cancel,
                    event::set,
                    () -> queue.putNowait(1),
                    queue::shutdown,
                    semaphore::release,
                    group::cancel,
                    () -> group.createTask(() -> 1),
                    () -> timeout.reschedule(null));

            group.run(() -> timeout.run(() -> toThread(() -> {
                changes.forEach(change -> assertFails(IllegalStateException.class, change, "callSoonThreadsafe"));
                assertFalse(future.isDone());
            })));

            assertFalse(future.isDone() || later.isCancelled() || event.isSet());
            assertTrue(queue.isEmpty() && semaphore.isLocked());
        });
    }

    @Test
    void aFutureOfAnotherLoopIsRefused() throws Exception {
        try (VirtualLoop other = new VirtualLoop()) {
            Future<Integer> foreign = other.createFuture();
            Virtual.run(() -> {
                assertFails(IllegalStateException.class, foreign::await, other.toString(), "toCompletableFuture");
                for (Executable call : List.<Executable>of(
                        () -> Asyncio.gather(() -> 1, foreign),
                        () -> Asyncio.waitAny(List.of(foreign)),
                        () -> Asyncio.asCompleted(List.of(foreign)),
                        () -> waitFor(foreign, ZERO))) {
                    assertFails(IllegalArgumentException.class, call, "belongs to " + other);
                }
                assertEquals(1, Asyncio.allTasks().size());
            });
            assertFalse(foreign.isDone());
        }
    }

    @Test
    void aTaskCannotAwaitItself() throws Exception {
        Virtual.run(() -> {
            assertFails(IllegalStateException.class, () -> await(currentTask()), "'main' cannot await itself");
        });
    }

    @Test
    void runsDoNotNest() throws Exception {
        try (VirtualLoop other = new VirtualLoop()) {
            Virtual.run(() -> {
                EventLoop loop = getRunningLoop();
                for (Executable run : List.<Executable>of(
                        () -> Asyncio.run(() -> 1), loop::runForever, () -> other.runUntilComplete(() -> 1))) {
                    assertFails(IllegalStateException.class, run, "cannot be called inside " + loop);
                }
                toThread(() -> assertFails(IllegalStateException.class, loop::runForever, "already running"));
            });
            assertTrue(other.allTasks().isEmpty());
        }
    }

    @Test
    void withNoLoopTheErrorSaysHowToGetOne() {
        assertFails(IllegalStateException.class, Asyncio::getRunningLoop, "No event loop is running", "Asyncio.run");
        assertFails(IllegalStateException.class, Asyncio::getEventLoop, "No event loop is running");
        assertFails(IllegalStateException.class, () -> createTask(() -> 1), "No event loop is running");
        assertFails(IllegalStateException.class, Asyncio::newEventLoop, "io.asyncio:asyncio-netty");
    }

    @Test
    void aBodyThatReturnsAnUnfinishedFutureForgotAnAwait() throws Exception {
        try (Runner runner = new Runner(VirtualLoop::new)) {
            Awaitable<Future<Integer>> forgetful = () -> getRunningLoop().createFuture();
            assertFails(IllegalStateException.class, () -> runner.run(forgetful), "forgot an await");
            runner.run(() -> {
                for (Executable call : List.<Executable>of(
                        () -> waitFor(forgetful, ofSeconds(1)),
                        () -> waitFor(forgetful, null),
                        () -> withTimeout(ofSeconds(1), forgetful),
                        () -> withTimeout(ofSeconds(1), () -> new CompletableFuture<>()))) {
                    assertFails(IllegalStateException.class, call, "forgot an await");
                }
                CompletableFuture<Integer> finished = CompletableFuture.completedFuture(1);
                assertSame(finished, withTimeout(ofSeconds(1), () -> finished));
            });
        }
    }

    @Test
    void aTaskTakesNoResultFromOutside() throws Exception {
        Virtual.run(() -> {
            Task<Integer> task = createTask(() -> 1);

            assertFails(IllegalStateException.class, () -> task.setResult(2), "cancel it");
            assertFails(IllegalStateException.class, () -> task.setException(new Exception()), "cancel it");
            assertEquals(1, await(task));
        });
    }

    @Test
    void groupsAndTimeoutsServeOnce() throws Exception {
        Virtual.run(() -> {
            TaskGroup group = new TaskGroup();
            assertFails(IllegalStateException.class, () -> group.createTask(() -> 1), "is not running");
            group.run(() -> {});
            assertFails(IllegalStateException.class, () -> group.createTask(() -> 1), "has ended");
            assertFails(IllegalStateException.class, () -> group.run(() -> {}), "make a new TaskGroup");

            Timeout timeout = Timeout.after(ofSeconds(1));
            assertFails(IllegalStateException.class, () -> timeout.reschedule(null), "has not been run");
            timeout.run(() -> {});
            assertFails(IllegalStateException.class, () -> timeout.reschedule(null), "has finished");
            assertFails(IllegalStateException.class, () -> timeout.run(() -> {}), "make a new one");
        });
    }

    @Test
    void badArgumentsAreRefusedAtTheCall() throws Exception {
        Virtual.run(() -> {
            assertFails(IllegalArgumentException.class, () -> Asyncio.waitAny(List.of()), "waitAny", "no futures");
            assertFails(
                    IllegalArgumentException.class, () -> await(new FutureTask<>(() -> 1)), "FutureTask", "toThread");
            assertThrows(
                    NullPointerException.class,
                    () -> Asyncio.runCoroutineThreadsafe((Awaitable<Integer>) null, getRunningLoop()));
        });
    }
}
