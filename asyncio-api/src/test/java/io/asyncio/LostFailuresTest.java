package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTaskScope;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.reportsOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Failures that come while a task is being stopped, or that have no obvious place to go. */
final class LostFailuresTest {
    private final IOException rollback = new IOException("rollback failed");

    private void hangInATransaction() throws Exception {
        try (AutoCloseable transaction = Checks.throwing(rollback)::run) {
            Checks.hang();
        }
    }

    @Test
    void aCloseThatThrowsDuringACancellationFailsItsTask() throws Exception {
        Virtual.run(() -> {
            Task<?> task = createTask(this::hangInATransaction);
            sleep(ZERO);

            task.cancel();

            assertSame(rollback, assertThrows(IOException.class, task::await));
        });
    }

    @Test
    void alsoInAGroupsTaskOrBody() throws Exception {
        Virtual.run(() -> {
            IOException first = new IOException("first");
            for (boolean inBody : List.of(true, false)) {
                ExceptionGroup failures = assertThrows(
                        ExceptionGroup.class,
                        () -> withTaskGroup(group -> {
                            if (!inBody) {
                                group.createTask(this::hangInATransaction);
                            }
                            group.createTask(Checks.throwing(first));
                            if (inBody) {
                                hangInATransaction();
                            }
                        }));
                assertEquals(List.of(first, rollback), failures.exceptions());
            }
        });
    }

    @Test
    void alsoAtTheEndOfARunAndWhenTheLoopIsJustClosed() throws Exception {
        for (boolean gently : List.of(true, false)) {
            VirtualLoop loop = new VirtualLoop();
            List<ErrorReport> reports = reportsOf(loop);
            loop.createTask(this::hangInATransaction);
            try (AutoCloseable ending = gently ? new Runner(() -> loop) : loop) {
                (gently ? ((Runner) ending).loop() : loop).runUntilComplete(() -> sleep(ZERO));
            }
            assertEquals(
                    List.of(rollback),
                    reports.stream().map(ErrorReport::exception).toList());
        }
    }

    @Test
    void aTaskIsNotFailedByAnothersCleanUpThoughTheyShareTheCancellation() throws Exception {
        Virtual.run(() -> {
            Future<Integer> part = getRunningLoop().createFuture();
            Future<?> shared = gather(part);
            Task<?> failing = createTask(() -> {
                try (AutoCloseable transaction = Checks.throwing(rollback)::run) {
                    await(shared);
                } finally {
                    sleep(ofMillis(1));
                }
            });
            Task<?> bystander = createTask(() -> await(shared));
            sleep(ZERO);

            part.cancel();
            waitAll(List.of(failing, bystander));

            assertSame(rollback, failing.exception());
            assertTrue(bystander.isCancelled());
        });
    }

    @Test
    void aFailedCleanUpAfterATimeoutIsThrownAndMentionsTheTimeoutOnce() throws Exception {
        Action inFinally = () -> {
            try {
                Checks.hang();
            } finally {
                Checks.throwing(rollback).run();
            }
        };
        Virtual.run(() -> {
            Task<?> started = createTask(inFinally);
            sleep(ZERO);
            for (Executable call : List.<Executable>of(
                    () -> waitFor(started, ZERO),
                    () -> waitFor(inFinally, ofSeconds(1)),
                    () -> withTimeout(ofSeconds(1), this::hangInATransaction))) {
                assertSame(rollback, assertThrows(IOException.class, call));
                assertEquals(
                        1,
                        Arrays.stream(rollback.getSuppressed())
                                .filter(TimeoutException.class::isInstance)
                                .count());
                assertEquals(0, Asyncio.currentTask().cancelling());
            }
        });
    }

    @Test
    void theMentionNamesTheLimit() throws Exception {
        Virtual.run(() -> {
            assertThrows(IOException.class, () -> withTimeout(ofSeconds(1), this::hangInATransaction));

            assertTrue(Arrays.stream(rollback.getSuppressed())
                    .anyMatch(each -> each instanceof TimeoutException
                            && each.getMessage().contains("PT1S")));
        });
    }

    @Test
    void anErrorLeavesAGroupAsItselfWithTheOtherFailures() throws Exception {
        Virtual.run(() -> {
            AssertionError error = new AssertionError("broken");

            Error thrown = assertThrows(
                    Error.class,
                    () -> withTaskGroup(group -> {
                        group.createTask(Checks.throwing(rollback));
                        group.createTask(() -> {
                            throw error;
                        });
                    }));

            assertSame(error, thrown);
            assertEquals(List.of(rollback), List.of(error.getSuppressed()));
        });
    }

    @Test
    void failuresThatAnErrorCannotCarryAreReported() throws Exception {
        Virtual.run(() -> {
            List<ErrorReport> reports = reportsOf(getRunningLoop());
            Error bare = new Error("as the JVM's own", null, false, false) {};

            assertSame(
                    bare,
                    assertThrows(
                            Error.class,
                            () -> withTaskGroup(group -> {
                                group.createTask(() -> {
                                    throw bare;
                                });
                                group.createTask(Checks.throwing(rollback));
                            })));

            assertEquals(
                    List.of(rollback),
                    reports.stream().map(ErrorReport::exception).toList());
        });
    }

    @Test
    void aForgottenAwaitIsCaughtInAGroupsTaskAndUnderALock() throws Exception {
        Virtual.run(() -> {
            Awaitable<Future<?>> forgetful = () -> gather(() -> 1);
            AsyncLock lock = new AsyncLock();

            assertFails(
                    ExceptionGroup.class, () -> withTaskGroup(group -> group.createTask(forgetful)), "forgot an await");
            assertFails(
                    ExceptionGroup.class,
                    () -> withTaskGroup(group -> group.createTask(() -> new CompletableFuture<>())),
                    "forgot an await");
            assertFails(IllegalStateException.class, () -> lock.hold(forgetful), "hold", "forgot an await");
            assertFalse(lock.isLocked());
            withTaskGroup(group -> group.createTask(() -> group.createTask(() -> sleep(ofSeconds(1)))));
            assertEquals(1000, Virtual.millis());
        });
    }

    @Test
    void aPendingFutureThatTheBodyWasGivenIsAResultLikeAnyOther() throws Exception {
        Virtual.run(() -> {
            AsyncQueue<Object> replies = new AsyncQueue<>();
            Object early = getRunningLoop().createFuture();
            Object foreign = new CompletableFuture<>();
            replies.putNowait(early);
            replies.putNowait(foreign);
            createTask(() -> replies.put(getRunningLoop().createFuture()));

            assertSame(early, withTimeout(ofSeconds(1), () -> replies.get()));
            assertSame(foreign, withTimeout(ofSeconds(1), () -> replies.get()));
            assertInstanceOf(Future.class, withTimeout(ofSeconds(1), () -> replies.get()));
            assertSame(early, new AsyncLock().hold(() -> early));
            assertSame(foreign, new AsyncLock().hold(() -> foreign));
        });
    }

    @Test
    void whoeverSharesAForeignFutureWithOneWhoTimesOutGetsAnException() throws Exception {
        Virtual.run(() -> {
            CompletableFuture<Integer> shared = new CompletableFuture<>();
            Task<?> direct = createTask(() -> await(shared));
            Task<?> gathering = createTask(() -> await(gather(Asyncio.wrapFuture(shared))));

            assertThrows(TimeoutException.class, () -> waitFor(shared, ofSeconds(1)));

            assertThrows(CancellationException.class, direct::await);
            assertThrows(CancellationException.class, gathering::await);
        });
    }

    @Test
    void aTaskThatTakesALockTwiceGetsAnErrorAndStillHoldsIt() throws Exception {
        Virtual.run(() -> {
            AsyncLock lock = new AsyncLock();
            lock.hold(() -> {
                assertFails(IllegalStateException.class, lock::acquire, "Task 'main'", "already", "AsyncSemaphore");
                assertFails(IllegalStateException.class, () -> new AsyncCondition(lock).hold(() -> {}), "already");
                assertTrue(lock.isLocked());
            });
            assertEquals(1, lock.hold(() -> 1));
        });
    }

    @Test
    void aFailureBehindACancelledShieldIsReportedInTheNextPassUnlessAnotherTakesIt() throws Exception {
        Virtual.run(() -> {
            List<ErrorReport> reports = reportsOf(getRunningLoop());
            Future<Integer> alone = getRunningLoop().createFuture();
            Future<Integer> shared = getRunningLoop().createFuture();
            Stream.of(alone, alone, shared)
                    .forEach(inner -> Asyncio.shield(inner).cancel());
            createTask(() -> assertThrows(IOException.class, shared::await));
            sleep(ZERO);

            alone.setException(rollback);
            shared.setException(new IOException("taken"));
            sleep(ZERO);

            assertEquals(
                    List.of(alone), reports.stream().map(ErrorReport::future).toList());
        });
    }

    @Test
    void aConnectionIsNotClosedUnderATaskBecauseAnotherThatAwaitedItWasCancelled() throws Exception {
        Virtual.run(() -> {
            await(getRunningLoop().createServer(() -> new Protocol() {}, "host", 1));
            var connect = getRunningLoop().createConnection(() -> new Protocol() {}, "host", 1);
            Task<?> cancelled = createTask(() -> await(connect));
            connect.addDoneCallback(done -> cancelled.cancel());

            Transport taken = await(createTask(() -> await(connect))).transport();
            sleep(ofSeconds(1));

            assertTrue(cancelled.isCancelled());
            assertFalse(taken.isClosing());
        });
    }

    @Test
    void theExecutorCanBeShutDownWithNoLimit() throws Exception {
        Virtual.run(() -> {
            CountDownLatch asked = new CountDownLatch(1);
            getRunningLoop().runInExecutor(null, () -> asked.await(1, TimeUnit.MINUTES));

            Future<Boolean> ended = getRunningLoop().shutdownDefaultExecutor(null);
            asked.countDown();

            assertTrue(await(ended));
        });
    }

    @Test
    void aKeptFailureCarriesAnotherOnceHoweverOftenBothAreAwaited() throws Exception {
        Virtual.run(() -> {
            IOException first = new IOException("first");
            Task<?> config = createTask(Checks.throwing(first));
            Task<?> database = createTask(Checks.throwing(rollback));
            sleep(ZERO);

            for (int i = 0; i < 20; i++) {
                assertThrows(
                        IOException.class,
                        () -> withTaskScope(group -> {
                            group.createTask(() -> config.await());
                            group.createTask(() -> database.await());
                        }));
            }

            assertEquals(List.of(rollback), failuresIn(first));
        });
    }

    @Test
    void aKeptFailureStopsGrowingAndWhatItCannotCarryIsReported() throws Exception {
        Virtual.run(() -> {
            List<ErrorReport> reports = reportsOf(getRunningLoop());
            List<Throwable> fresh = new ArrayList<>();

            for (int i = 0; i < 1000; i++) {
                IOException other = new IOException("mirror " + i);
                fresh.add(other);
                assertSame(rollback, failureOfBoth(rollback, other));
            }

            List<Throwable> told = new ArrayList<>(failuresIn(rollback));
            assertTrue(told.size() <= 256, told.size() + " are carried");
            reports.forEach(report -> told.add(report.exception()));
            assertEquals(fresh, told);
        });
    }

    @Test
    void whatComesWithAFailureThatTakesNoSuppressedIsReported() throws Exception {
        Virtual.run(() -> {
            List<ErrorReport> reports = reportsOf(getRunningLoop());
            Exception constant = new Exception("constant", null, false, false) {};

            assertSame(constant, failureOfBoth(constant, rollback));

            assertEquals(
                    List.of(rollback),
                    reports.stream().map(ErrorReport::exception).toList());
        });
    }

    private static Exception failureOfBoth(Exception first, Exception second) {
        return assertThrows(
                Exception.class,
                () -> withTaskScope(group -> {
                    group.createTask(Checks.throwing(first));
                    group.createTask(Checks.throwing(second));
                }));
    }

    private static List<Throwable> failuresIn(Throwable thrown) {
        return Arrays.stream(thrown.getSuppressed())
                .filter(IOException.class::isInstance)
                .toList();
    }
}
