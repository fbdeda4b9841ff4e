package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.Checks.reportsOf;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.support.Logs;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class UnretrievedFailuresTest {
    private final VirtualLoop loop = new VirtualLoop();
    private final List<ErrorReport> reports = reportsOf(loop);
    private final IOException failure = new IOException();

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void oneStillHeldIsReportedOnceAtCloseWithItsTask() throws Exception {
        Task<?> task = loop.createTask(throwing(failure), TaskOptions.named("lost"));
        loop.runUntilIdle();
        assertEquals(List.of(), reports);

        loop.close();

        assertEquals(List.of(failure), reported());
        assertContains(reports.get(0).message(), "Task 'lost'", "never retrieved");
        assertSame(task, reports.get(0).future());
    }

    @Test
    void oneThatIsUnreachableIsReportedWhileTheLoopRuns(Logs logs) throws Exception {
        loop.runUntilComplete(() -> {
            createTask(throwing(failure));
            while (reports.isEmpty()) {
                toThread(() -> {
                    System.gc();
                    Thread.sleep(100);
                });
            }
        });
        loop.close();

        assertEquals(List.of(failure), reported());
        logs.takeAll("failed 5 s ago");
    }

    @Test
    void afterFiveRealSecondsOnlyOneThatNobodyWaitsForIsLogged(Logs logs) throws Exception {
        loop.runUntilComplete(() -> {
            Future<?> settled =
                    Asyncio.gatherSettled(createTask(throwing(new IOException())), createTask(Checks::hang));
            Task<?> task = createTask(throwing(failure), TaskOptions.named("lost"));

            assertSame(
                    failure,
                    toThread(() -> logs.take("Task 'lost' failed 5 s ago")).getThrown());

            assertEquals(List.of(), logs.takeAll("failed 5 s ago"));
            assertEquals(0, loop.time().nanos());
            assertSame(failure, task.exception());
            settled.cancel();
            sleep(ofSeconds(1));
        });
        loop.close();

        assertEquals(List.of(), reports);
    }

    @Test
    void retrievedFailuresAndCancellationsAreNotReported() throws Exception {
        loop.runUntilComplete(() -> {
            assertThrows(IOException.class, () -> await(createTask(throwing(failure))));
            Task<?> cancelled = createTask(Checks::hang);
            var unused = Asyncio.gather(cancelled);
            cancelled.cancel();
            sleep(ofSeconds(1));
        });
        loop.close();

        assertEquals(List.of(), reports);
    }

    @Test
    void aFailureBehindACancelledShieldIsReported() throws Exception {
        loop.runUntilComplete(() -> {
            Future<Integer> inner = loop.createFuture();
            Asyncio.shield(inner).cancel();
            sleep(ZERO);
            inner.setException(failure);
        });
        loop.close();

        assertEquals(List.of(failure), reported());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void oneWhoseWaitersAreWokenTooLateIsReportedOnce(int waiters) throws Exception {
        Future<?> future = awaitedBy(waiters);
        future.setException(failure);

        loop.close();

        assertEquals(List.of(failure), reported());
        assertSame(future, reports.get(0).future());
    }

    @Test
    void theyAreReportedInTheOrderOfFailingWhoeverWaitedFirst() throws Exception {
        Future<?> second = awaitedBy(1);
        Future<?> first = awaitedBy(1);
        IOException effect = new IOException();
        first.setException(failure);
        second.setException(effect);

        loop.close();

        assertEquals(List.of(failure, effect), reported());
    }

    @Test
    void oneThatIsRetrievedAheadOfItsWaiterIsNotReported() throws Exception {
        Future<?> future = awaitedBy(1);
        future.setException(failure);
        assertSame(failure, future.exception());

        loop.close();

        assertEquals(List.of(), reports);
    }

    @Test
    void thoseThatAnotherThreadRetrievesAreNotReportedAndHideNoOthers() throws Exception {
        List<Throwable> forgotten = new ArrayList<>();
        List<Future<?>> held = new ArrayList<>();
        loop.runUntilComplete(() -> {
            for (int i = 0; i < 300; i++) {
                Future<?> future = loop.createFuture();
                IOException each = new IOException("number " + i);
                held.add(future);
                future.setException(each);
                switch (i % 3) {
                    case 0 -> assertSame(each, toThread(future::exception));
                    case 1 -> assertSame(each, future.exception());
                    default -> forgotten.add(each);
                }
            }
        });

        loop.close();

        assertEquals(forgotten, reported());
        assertSame(held.get(2), reports.get(0).future());
    }

    @Test
    void aFailedCleanUpIsReportedThoughATaskAwaitedIt() throws Exception {
        Task<?> task = loop.createTask(() -> {
            try {
                Checks.hang();
            } finally {
                throwing(failure).run();
            }
        });
        loop.createTask(() -> await(task));
        loop.runUntilIdle();

        loop.close();

        assertEquals(List.of(failure), reported());
    }

    @Test
    void aDoneCallbackDoesNotCountAsRetrieving() throws Exception {
        loop.createTask(throwing(failure)).addDoneCallback(done -> {});
        loop.runUntilIdle();

        loop.close();

        assertEquals(List.of(failure), reported());
    }

    private Future<?> awaitedBy(int tasks) throws Exception {
        Future<?> future = loop.createFuture();
        for (int i = 0; i < tasks; i++) {
            loop.createTask(() -> await(future));
        }
        loop.runUntilIdle();
        return future;
    }

    private List<Throwable> reported() {
        return reports.stream().map(ErrorReport::exception).toList();
    }
}
