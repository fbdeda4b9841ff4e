package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.ensureFuture;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

final class FutureTest {
    @Test
    void theFirstOutcomeStands() throws Exception {
        Virtual.run(() -> {
            Future<Integer> future = getRunningLoop().createFuture();
            assertFails(InvalidStateException.class, future::result, "no result yet");

            assertTrue(future.trySetResult(1));

            assertFalse(future.trySetResult(2) || future.trySetException(new IOException()) || future.cancel());
            assertFails(InvalidStateException.class, () -> future.setResult(2), "trySetResult");
            IOException late = new IOException();
            assertSame(
                    late,
                    assertThrows(InvalidStateException.class, () -> future.setException(late))
                            .getSuppressed()[0]);
            assertEquals(1, future.resultNow());
        });
    }

    @Test
    void onlyTheUncheckedFormsWrapAndOnlyACheckedException() throws Exception {
        Virtual.run(() -> {
            Future<Integer> checked = getRunningLoop().createFuture();
            Future<Integer> unchecked = getRunningLoop().createFuture();
            IOException failure = new IOException();
            checked.setException(failure);
            unchecked.setException(new ArithmeticException());

            assertSame(failure, assertThrows(IOException.class, checked::await));
            assertSame(
                    failure,
                    assertThrows(CompletionException.class, checked::resultNow).getCause());
            assertSame(
                    failure,
                    assertThrows(CompletionException.class, checked::join).getCause());
            assertThrows(ArithmeticException.class, unchecked::resultNow);
        });
    }

    @Test
    void removingADoneCallbackRemovesEveryRegistrationAndNoOther() throws Exception {
        Virtual.run(() -> {
            List<String> events = new ArrayList<>();
            Future<Integer> future = getRunningLoop().createFuture();
            DoneCallback<Integer> removed = done -> events.add("removed");
            future.addDoneCallback(removed);
            future.addDoneCallback(done -> events.add("a"));
            future.addDoneCallback(removed);
            future.addDoneCallback(done -> events.add("b"));
            future.addDoneCallback(removed);

            assertEquals(3, future.removeDoneCallback(removed));
            future.addDoneCallback(done -> events.add("c"));
            future.setResult(1);
            sleep(ZERO);

            assertEquals(List.of("a", "b", "c"), events);
        });
    }

    @Test
    void ensureFutureKeepsAFutureAndStartsALambda() throws Exception {
        Virtual.run(() -> {
            Future<Integer> started = ensureFuture(() -> 1);

            assertInstanceOf(Task.class, started);
            assertSame(started, ensureFuture(started));
            assertEquals(1, await(started));
        });
    }

    @Test
    void gatherRunsALambdaEachTimeThatItIsGiven() throws Exception {
        Virtual.run(() -> {
            int[] calls = {0};
            Awaitable<Integer> count = () -> ++calls[0];

            assertEquals(List.of(1, 2), await(Asyncio.gather(count, count)));
            assertEquals(List.of(), await(Asyncio.gather(List.of())));
        });
    }

    @Test
    void asCompletedGivesThoseAlreadyDoneFirst() throws Exception {
        Virtual.run(() -> {
            Task<Integer> done = createTask(() -> 0);
            await(done);
            List<Awaitable<Integer>> parts = List.of(() -> after(20), () -> after(10), done, done);

            List<Integer> results = new ArrayList<>();
            for (Awaitable<Integer> next : Asyncio.<Integer>asCompleted(parts)) {
                results.add(await(next));
            }

            assertEquals(List.of(0, 10, 20), results);
        });
    }

    private static int after(int millis) {
        sleep(ofMillis(millis));
        return millis;
    }
}
