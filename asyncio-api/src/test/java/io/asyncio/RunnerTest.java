package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.hang;
import static io.asyncio.Checks.reportsOf;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Protocol;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RunnerTest {
    private final Runner runner = new Runner(VirtualLoop::new);
    private final List<String> events = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        runner.close();
    }

    @Test
    void runsShareTheLoopTheContextAndTheTasks() throws Exception {
        ContextVar<String> user = new ContextVar<>("user", "nobody");
        Future<Task<Integer>> kept = runner.loop().createFuture();
        runner.run(() -> {
            user.set("ann");
            kept.setResult(createTask(() -> {
                sleep(ofMillis(1));
                return 7;
            }));
        });

        assertEquals("ann 7", runner.run(() -> user.get() + " " + await(kept.result())));
        assertEquals("nobody", runner.run(user::get, new Context()));
    }

    @Test
    void itsLoopIsTheThreadsUntilItCloses() {
        EventLoop loop = runner.loop();
        assertSame(loop, Asyncio.getEventLoop());

        runner.close();

        assertTrue(loop.isClosed());
        assertThrows(IllegalStateException.class, Asyncio::getEventLoop);
        assertFails(IllegalStateException.class, () -> runner.run(() -> 1), "Runner is closed");
    }

    @Test
    void aLoopThatWasClosedByHandIsForgottenToo() {
        runner.loop().close();

        runner.close();

        assertThrows(IllegalStateException.class, Asyncio::getEventLoop);
    }

    @Test
    @Tag("A1")
    void closingCancelsTasksOnceAwaitsTheirCleanUpAndReportsItsFailure() throws Exception {
        List<ErrorReport> reports = reportsOf(runner.loop());
        IOException failure = new IOException();
        runner.run(() -> {
            getRunningLoop().callLater(ofDays(1), () -> events.add("a later timer"));
            startWithCleanUp(() -> {
                getRunningLoop().stop();
                sleep(ofMillis(5));
                events.add("cancelled " + Asyncio.currentTask().cancelling());
                throw failure;
            });
        });

        runner.close();

        assertEquals(List.of("cancelled 1"), events);
        assertEquals(
                List.of(failure), reports.stream().map(ErrorReport::exception).toList());
    }

    @Test
    @Tag("A1")
    void closingJoinsTheExecutorWhileTimersStillFire() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        runner.run(() -> {
            getRunningLoop().runInExecutor(null, () -> {
                release.await();
                return events.add("joined");
            });
            getRunningLoop().callLater(ofMillis(20), release::countDown);
        });

        runner.close();

        assertEquals(List.of("joined"), events);
    }

    @ParameterizedTest
    @CsvSource({"false, 5", "true, 8"})
    @Tag("A1")
    void closingGivesCallbacksAsManyIterationsAsCPythonDoes(boolean leavesTask, int iterations) throws Exception {
        runner.run(() -> {
            if (leavesTask) {
                Asyncio.createTask(() -> sleep(ofDays(1)));
            }
            getRunningLoop().callSoon(this::tick);
        });

        runner.close();

        assertEquals(iterations, events.size());
    }

    private void tick() {
        events.add("tick");
        getRunningLoop().callSoon(this::tick);
    }

    @Test
    @Tag("A1")
    void aDoneCallbackThatIsLeftOverStillRetrievesItsTasksFailure() throws Exception {
        List<ErrorReport> reports = reportsOf(runner.loop());
        Action failing = () -> {
            throw new IOException("late");
        };
        runner.run(() -> Asyncio.createTask(failing)
                .addDoneCallback(task -> events.add(task.exception().getMessage())));

        runner.close();

        assertEquals(List.of("late"), events);
        assertEquals(List.of(), reports);
    }

    @Test
    @Tag("A4")
    void aTaskStartedDuringCleanUpIsEndedToo() throws Exception {
        runner.run(() -> startWithCleanUp(() -> startWithCleanUp(() -> {
            sleep(ofMillis(1));
            events.add("cleaned up");
        })));

        runner.close();

        assertEquals(List.of("cleaned up"), events);
    }

    @Test
    @Tag("A4")
    void closingWaitsForATaskThatSwallowsItsCancellation() throws Exception {
        runner.run(() -> startWithCleanUp(Checks::hang));

        assertFails(IllegalStateException.class, runner::close, "can never finish");
    }

    @Test
    void aFailureOfMainLeavesAsItselfAndTheRunnerUsable() throws Exception {
        IOException failure = new IOException();

        assertSame(failure, assertThrows(IOException.class, () -> runner.run(throwing(failure))));
        assertEquals(1, runner.run(() -> 1));
    }

    private static void startWithCleanUp(Action cleanUp) {
        createTask(() -> {
            try {
                hang();
            } finally {
                cleanUp.run();
            }
        });
        sleep(ZERO);
    }

    @Test
    void aCloseFromAnotherThreadIsNeitherRefusedNorLostWhileRunsBegin() throws Exception {
        try (Runner runner = new Runner(VirtualLoop::new)) {
            List<StreamPair> pairs = new ArrayList<>();
            runner.run(() -> {
                await(getRunningLoop().createServer(() -> new Protocol() {}, "host", 1));
                for (int i = 0; i < 3000; i++) {
                    pairs.add(Streams.openConnection("host", 1));
                }
            });
            var closing = CompletableFuture.runAsync(() -> pairs.forEach(pair -> {
                pair.close();
                LockSupport.parkNanos(20_000);
            }));
            while (!closing.isDone()) {
                runner.run(() -> sleep(Duration.ZERO));
            }
            closing.get();
            runner.run(() -> sleep(Duration.ZERO));
            assertTrue(pairs.stream().allMatch(pair -> pair.writer().isClosing()));
        }
    }
}
