package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.runCoroutineThreadsafe;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.wrapFuture;
import static io.asyncio.Checks.hang;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class CompletableFuturesTest {
    private final CompletableFuture<Integer> stage = new CompletableFuture<>();
    private final IOException failure = new IOException();

    @Test
    void aResultFromAnotherThreadWakesTheTask() throws Exception {
        Virtual.run(() -> {
            createTask(() -> toThread(() -> stage.complete(7)));

            assertEquals(7, await(stage));
        });
    }

    @Test
    void theFailureOfADependentStageArrivesUnwrapped() throws Exception {
        Virtual.run(() -> {
            getRunningLoop().callSoon(() -> stage.completeExceptionally(failure));

            assertSame(failure, assertThrows(IOException.class, () -> await(stage.thenApply(x -> x + 1))));
        });
    }

    @Test
    void aStageThatAnotherCancelsFailsItsWrapper() throws Exception {
        Virtual.run(() -> {
            Future<Integer> wrapper = wrapFuture(stage);

            toThread(() -> stage.cancel(false));

            assertThrows(CancellationException.class, wrapper::await);
            assertEquals(0, Asyncio.currentTask().cancelling());
        });
    }

    @Test
    void aTimeoutCancelsTheStage() throws Exception {
        Virtual.run(() -> {
            assertThrows(TimeoutException.class, () -> waitFor(stage, ofSeconds(1)));

            assertTrue(stage.isCancelled());
        });
    }

    @Test
    void theLoopKeepsNothingOfAStageThatIsOverThoughItsOwnerKeepsIt() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            CompletableFuture<Integer> late = new CompletableFuture<>();
            loop.callSoon(() -> stage.complete(loop.subscriptions.size()));

            assertEquals(1, await(stage));
            assertThrows(TimeoutException.class, () -> Asyncio.waitFor(late, Duration.ofSeconds(1)));
            Asyncio.sleep(Duration.ZERO);

            assertEquals(Set.of(), loop.subscriptions.keySet());
            assertTrue(late.isCancelled());
        });
    }

    @Test
    void aStageIsKnownByItsIdentityAlone() throws Exception {
        CompletableFuture<Integer> unhashable = new CompletableFuture<>() {
            @Override
            public int hashCode() {
                throw new AssertionError("asked for its hash code");
            }
        };
        Virtual.run(() -> {
            Future<Integer> first = wrapFuture(unhashable);
            Future<Integer> second = wrapFuture(unhashable);
            assertEquals(1, unhashable.getNumberOfDependents());
            unhashable.complete(7);

            assertEquals(14, await(first) + await(second));
        });
    }

    @Test
    void aStageThatCannotBeCancelledRunsOn() throws Exception {
        Virtual.run(() -> {
            assertThrows(TimeoutException.class, () -> waitFor(stage.minimalCompletionStage(), ofSeconds(1)));

            assertFalse(stage.isDone());
        });
    }

    @Test
    void anotherThreadGetsTheResultOrTheFailure() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Task<Integer> task = createTask(() -> 7);

            toThread(() -> {
                assertEquals(7, task.toCompletableFuture().get());
                assertEquals(
                        loop,
                        runCoroutineThreadsafe(Asyncio::getRunningLoop, loop).get());
                CompletableFuture<?> failing = runCoroutineThreadsafe(throwing(failure), loop);
                assertSame(
                        failure,
                        assertThrows(ExecutionException.class, failing::get).getCause());
            });
        });
    }

    @Test
    void theViewOfAFinishedFutureIsFinishedThoughTheLoopDoesNotRun() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            Task<Integer> task = loop.createTask(() -> 7);
            loop.runUntilIdle();

            assertEquals(7, task.toCompletableFuture().getNow(null));
        }
    }

    @Test
    void aFutureAndItsViewCancelEachOther() throws Exception {
        Virtual.run(() -> {
            Future<Integer> first = getRunningLoop().createFuture();
            CompletableFuture<Integer> firstView = first.toCompletableFuture();
            Future<Integer> second = getRunningLoop().createFuture();
            CompletableFuture<Integer> secondView = second.toCompletableFuture();

            first.cancel();
            toThread(() -> secondView.cancel(false));
            sleep(ZERO);

            assertTrue(firstView.isCancelled() && second.isCancelled());
        });
    }

    @Test
    @Tag("H4")
    void cancellingTheResultOfRunCoroutineThreadsafeCancelsTheTask() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            CompletableFuture<Task<?>> started = new CompletableFuture<>();

            toThread(() -> {
                CompletableFuture<?> result = runCoroutineThreadsafe(
                        () -> {
                            started.complete(Asyncio.currentTask());
                            hang();
                        },
                        loop);
                started.get();
                result.cancel(false);
            });

            assertThrows(CancelledError.class, started.get()::await);
        });
    }
}
