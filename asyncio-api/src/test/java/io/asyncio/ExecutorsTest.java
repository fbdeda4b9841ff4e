package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class ExecutorsTest {
    private final CountDownLatch release = new CountDownLatch(1);
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    @Tag("H1")
    void runInExecutorSubmitsAtOnce() throws Exception {
        Virtual.run(() -> {
            Future<Boolean> work = getRunningLoop()
                    .runInExecutor(
                            job -> {
                                events.add("submitted");
                                job.run();
                            },
                            () -> true);

            assertEquals(List.of("submitted"), events);
            assertTrue(await(work));
        });
    }

    @Test
    @Tag("H1")
    void aWorkerHasNoLoopAndItsExceptionArrivesUnwrapped() throws Exception {
        Virtual.run(() -> {
            IOException failure = new IOException();

            assertSame(failure, assertThrows(IOException.class, () -> toThread(throwing(failure))));
            assertFails(IllegalStateException.class, () -> toThread(() -> getRunningLoop()), "No event loop");
        });
    }

    @Test
    void otherTasksRunWhileAWorkerBlocks() throws Exception {
        Virtual.run(() -> {
            Task<?> other = createTask(release::countDown);

            toThread(() -> release.await());

            assertTrue(other.isDone());
        });
    }

    @Test
    @Tag("H2")
    void cancellingSkipsQueuedWorkAndLeavesRunningWorkAlone() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            loop.setDefaultExecutor(Executors.newSingleThreadExecutor());
            CompletableFuture<Void> started = new CompletableFuture<>();
            Task<?> running = createTask(() -> toThread(() -> {
                started.complete(null);
                release.await();
                events.add("ran to its end");
                throwing(new IOException("vanishes")).run();
            }));
            await(started);
            Future<?> queued = loop.runInExecutor(null, () -> events.add("queued"));

            running.cancel();
            queued.cancel();

            assertTrue(queued.isCancelled());
            assertThrows(CancelledError.class, running::await);
            release.countDown();
            assertTrue(await(loop.shutdownDefaultExecutor(ofMinutes(1))));
            assertEquals(List.of("ran to its end"), events);
        });
    }

    @Test
    @Tag("H2")
    void afterItsShutdownTheDefaultExecutorRefusesWorkButOthersServe() throws Exception {
        Virtual.run(() -> {
            assertTrue(await(getRunningLoop().shutdownDefaultExecutor(ZERO)));

            assertFails(IllegalStateException.class, () -> toThread(() -> 1), "was shut down");
            assertEquals(1, await(getRunningLoop().runInExecutor(Runnable::run, () -> 1)));
        });
    }

    @Test
    void aShutdownTellsOfWorkThatDidNotEndInTime() throws Exception {
        Virtual.run(() -> {
            createTask(() -> toThread(() -> release.await()));
            sleep(ZERO);

            assertFalse(await(getRunningLoop().shutdownDefaultExecutor(ofMillis(1))));
            release.countDown();
        });
    }

    @Test
    void aRejectionReachesTheCallerAndDoesNotHoldTheClock() throws Exception {
        ExecutorService stopped = Executors.newSingleThreadExecutor();
        stopped.shutdown();
        Virtual.run(() -> {
            assertThrows(
                    RejectedExecutionException.class, () -> getRunningLoop().runInExecutor(stopped, () -> 1));

            sleep(ofMinutes(60));
        });
    }
}
