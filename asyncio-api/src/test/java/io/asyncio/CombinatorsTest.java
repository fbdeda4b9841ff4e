package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.race;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.uncancellable;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.withTaskScope;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** {@code race}, {@code withTaskScope}, {@code inCompletionOrder}, {@code uncancellable} and their like. */
final class CombinatorsTest {
    private final List<String> events = new ArrayList<>();
    private final IOException first = new IOException("first");
    private final IOException second = new IOException("second");

    private int after(int millis) {
        try {
            sleep(ofMillis(millis));
            return millis;
        } catch (CancelledError cancellation) {
            sleep(ofMillis(5));
            events.add("stopped " + millis);
            throw cancellation;
        }
    }

    private int failOnCancellation() throws IOException {
        try (java.io.Closeable resource = () -> {
            throw second;
        }) {
            return after(1000);
        }
    }

    @AsyncTest
    void aRaceGivesTheFirstToFinishOnceTheLosersHaveEnded() throws Exception {
        assertEquals(10, race(() -> after(30), () -> after(10), createTask(() -> after(20))));

        assertEquals(List.of("stopped 30", "stopped 20"), events);
        assertEquals(15, Virtual.millis());
        assertFails(IllegalArgumentException.class, () -> race(List.of()), "nothing to run");
    }

    @AsyncTest
    void aRaceLosesNoFailure() {
        assertSame(second, assertThrows(IOException.class, () -> race(() -> after(1), this::failOnCancellation)));
        assertSame(
                first, assertThrows(IOException.class, () -> race(this::failOnCancellation, Checks.throwing(first))));
        assertTrue(List.of(first.getSuppressed()).contains(second));
    }

    @AsyncTest
    void aRaceThatIsCancelledEvenTwiceWaitsForAllItsParts() {
        Task<?> racing = createTask(() -> race(() -> after(100), () -> after(200)));
        sleep(ofMillis(1));
        racing.cancel();
        sleep(ofMillis(1));
        racing.cancel();

        waitAll(List.of(racing));

        assertTrue(racing.isCancelled());
        assertEquals(List.of("stopped 100", "stopped 200"), events);
    }

    @AsyncTest
    @SuppressWarnings("ReferenceEquality")
    void aScopeGivesItsValueOrThrowsTheFirstFailureItself() throws Exception {
        int sum = withTaskScope(group -> {
            group.createTask(() -> after(50));
            return group.createTask(() -> after(1)).await() + 1;
        });
        assertEquals(2, sum);
        assertEquals(50, Virtual.millis());

        assertSame(
                first,
                assertThrows(
                        IOException.class,
                        () -> withTaskScope(group -> {
                            group.createTask(this::failOnCancellation);
                            return group.createTask(Checks.throwing(first)).await();
                        })));
        assertEquals(
                1,
                Stream.of(first.getSuppressed()).filter(each -> each == second).count());
    }

    @AsyncTest
    void futuresComeInTheOrderInWhichTheyEndAndACancelledWaitSkipsNone() {
        List<Task<Integer>> tasks = Stream.of(30, 10, 20)
                .map(millis -> createTask(() -> after(millis)))
                .toList();
        Iterable<Task<Integer>> done = Asyncio.inCompletionOrder(tasks);
        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofMillis(1), () -> done.iterator().next()));

        List<Task<Integer>> order = new ArrayList<>();
        done.forEach(order::add);

        assertEquals(List.of(tasks.get(1), tasks.get(2), tasks.get(0)), order);
    }

    @AsyncTest
    void aCancellationWaitsForAnUncancellableBodyAndIsThrownAfterIt() {
        Task<?> task = createTask(() -> {
            Task<?> self = Asyncio.currentTask();
            events.add("got "
                    + uncancellable(() -> uncancellable(() -> await(createTask(() -> after(10)))) + after(10)));
            assertEquals(2, self.cancelling());
            sleep(ZERO);
            events.add("too far");
        });
        Task<?> waiter = createTask(task);
        sleep(ofMillis(1));
        task.cancel();
        waiter.cancel("with a reason");

        assertFails(CancelledError.class, task::await, "with a reason");
        assertEquals(List.of("got 20"), events);
    }

    @AsyncTest
    void timeoutsAndGroupsWorkInsideItAlsoInTheCleanUpOfACancelledTask() {
        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofMillis(10), () -> {
                    try {
                        Checks.hang();
                    } finally {
                        uncancellable(() -> {
                            assertThrows(TimeoutException.class, () -> withTimeout(ofMillis(10), Checks::hang));
                            assertThrows(
                                    IOException.class,
                                    () -> withTaskScope(group -> group.createTask(Checks.throwing(first))));
                            events.add("slept " + after(10));
                        });
                    }
                }));

        assertEquals(List.of("slept 10"), events);
        assertEquals(0, Asyncio.currentTask().cancelling());
    }

    @AsyncTest
    void aTimeoutOutsideItStrikesAfterItOrNotAtAll() throws Exception {
        assertEquals(20, withTimeout(ofMillis(10), () -> uncancellable(() -> after(20))));
        assertEquals(1, after(1));

        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofMillis(10), () -> {
                    uncancellable(() -> after(20));
                    Checks.hang();
                }));
        assertEquals(41, Virtual.millis());
    }

    @AsyncTest
    void interruptibleWorkIsInterruptedByACancellationAndItsThreadIsCleanAfterwards() throws Exception {
        getRunningLoop().setDefaultExecutor(java.util.concurrent.Executors.newSingleThreadExecutor());
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        Task<?> task = createTask(() -> Asyncio.toThreadInterruptibly(() -> {
            begun.complete(true);
            new CountDownLatch(1).await();
        }));
        await(begun);

        task.cancel();

        assertFalse(Asyncio.toThreadInterruptibly(Thread::interrupted));
        assertTrue(task.isCancelled());
        assertSame(first, assertThrows(IOException.class, () -> Asyncio.toThreadInterruptibly(Checks.throwing(first))));
    }

    @AsyncTest
    void aGatherTakesBodiesWithNoValueAmongFutures() throws Exception {
        Task<Integer> task = createTask(() -> after(1));

        assertEquals(Arrays.asList(null, 1, 1), await(gather(() -> sleep(ofMillis(2)), task, task)));
    }

    @AsyncTest
    void aShieldedStageOutlivesATimeout() {
        CompletableFuture<Integer> shared = new CompletableFuture<>();

        assertThrows(TimeoutException.class, () -> waitFor(Asyncio.shield(shared), ofSeconds(1)));

        sleep(ofSeconds(1));
        assertFalse(shared.isDone());
    }

    @AsyncTest
    void partsOfARaceMayFailWithTheSameException() {
        assertSame(
                first,
                assertThrows(IOException.class, () -> race(List.of(Checks.throwing(first), Checks.throwing(first)))));
    }

    @AsyncTest
    void aTimeoutThatWasKeptBackLeavesNoCancellationToTheRestOfACleanUp() {
        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofMillis(1), () -> {
                    try {
                        Checks.hang();
                    } finally {
                        withTimeout(ofMillis(10), () -> uncancellable(() -> after(20)));
                        events.add("went on " + after(1));
                    }
                }));

        assertEquals(List.of("went on 1"), events);
    }

    @AsyncTest
    void aCancellationThatWasKeptBackIsNotTakenForALaterTimeout() {
        Task<?> task = createTask(() -> {
            uncancellable(() -> after(10));
            withTimeout(ofMillis(1), () -> after(100));
        });
        sleep(ofMillis(1));

        task.cancel();

        assertThrows(CancelledError.class, task::await);
    }
}
