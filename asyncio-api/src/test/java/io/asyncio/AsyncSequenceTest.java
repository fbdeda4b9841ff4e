package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.testing.AsyncTest;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class AsyncSequenceTest {
    private final List<String> events = new ArrayList<>();
    private final List<Long> requests = new ArrayList<>();
    private final IOException failure = new IOException("broken");

    private final AsyncSequence<Integer> endless = out -> {
        try {
            for (int next = 1; ; next++) {
                events.add("made " + next);
                out.emit(next);
                sleep(ofMillis(1));
            }
        } finally {
            sleep(ofMillis(1));
            events.add("finally");
        }
    };

    private static List<UnaryOperator<AsyncSequence<Integer>>> operators() {
        return List.of(
                source -> source,
                source -> source.map(item -> item).filter(item -> true).take(100),
                source -> source.buffer(2),
                source -> source.mapConcurrent(3, item -> {
                    sleep(ofMillis(item * 7 % 5));
                    return item;
                }),
                source -> out -> {
                    try (var cursor = source.open()) {
                        for (Integer item; (item = cursor.next()) != null; ) {
                            out.emit(item);
                        }
                    }
                });
    }

    @AsyncTest
    void itIsLazyAddsNoPassAndAsksForNoItemTooMany() throws Exception {
        AsyncSequence<String> words = AsyncSequence.of(List.of(1, 2, 3, 4, 5))
                .map(item -> events.add("saw " + item) ? item : 0)
                .filter(item -> item % 2 == 1)
                .map(String::valueOf)
                .take(2);
        Task<?> other = createTask(() -> {});
        assertEquals(List.of(), endless.take(0).toList());
        assertEquals(List.of(), events);

        assertEquals(List.of("1", "3"), words.toList());

        assertEquals(List.of("saw 1", "saw 2", "saw 3"), events);
        assertFalse(other.isDone());
    }

    @AsyncTest
    void howeverTheConsumerEndsTheFinallyHasRunAndNoTaskIsLeft() throws Exception {
        for (var operator : operators()) {
            AsyncSequence<Integer> sequence = operator.apply(endless);
            for (Action ending : List.<Action>of(
                    () -> assertEquals(List.of(1, 2, 3), sequence.take(3).toList()),
                    () -> assertSame(
                            failure,
                            assertThrows(
                                    IOException.class,
                                    () -> sequence.forEach(item -> {
                                        throw failure;
                                    }))),
                    () -> assertThrows(TimeoutException.class, () -> withTimeout(ofMillis(10), sequence::toList)),
                    () -> assertThrows(
                            TimeoutException.class,
                            () -> withTimeout(ofMillis(10), () -> sequence.forEach(item -> Checks.hang()))))) {
                events.clear();

                ending.run();

                assertEquals("finally", events.get(events.size() - 1));
                assertEquals(1, Asyncio.allTasks().size());
                assertEquals(0, Asyncio.currentTask().cancelling());
            }
        }
    }

    @AsyncTest
    void aFailureComesAfterTheItemsBeforeItAndOneInTheCleanUpIsNotLost() throws Exception {
        AsyncSequence<Integer> failing = out -> {
            out.emit(1);
            out.emit(2);
            throw failure;
        };
        AsyncSequence<Integer> failsToClose = out -> {
            try (AutoCloseable resource = Checks.throwing(failure)::run) {
                endless.forEach(out);
            }
        };
        for (var operator : operators()) {
            List<Integer> got = new ArrayList<>();
            assertSame(
                    failure,
                    assertThrows(
                            IOException.class, () -> operator.apply(failing).forEach(got::add)));
            assertEquals(List.of(1, 2), got);
            assertSame(
                    failure,
                    assertThrows(IOException.class, operator.apply(failsToClose).take(2)::toList));
        }
    }

    @AsyncTest
    void aBufferRunsAheadByItsSizeAndNoFurther() throws Exception {
        endless.buffer(3).take(1).forEach(item -> sleep(ofSeconds(1)));

        assertEquals(List.of("made 1", "made 2", "made 3", "made 4", "finally"), events);
    }

    @AsyncTest
    void concurrentStepsKeepTheLimitAndTheOrder() throws Exception {
        int[] running = {0, 0};
        List<Integer> delays = List.of(30, 10, 20, 10, 30, 10);

        List<Integer> results = AsyncSequence.of(delays)
                .mapConcurrent(3, millis -> {
                    running[1] = Math.max(running[1], ++running[0]);
                    sleep(ofMillis(millis));
                    running[0]--;
                    return millis;
                })
                .toList();

        assertEquals(delays, results);
        assertEquals(3, running[1]);
        assertEquals(60, Virtual.millis());
    }

    @AsyncTest
    void aResultIsNotKeptWaitingByASourceThatHasNothingMore() throws Exception {
        AsyncQueue<Integer> source = new AsyncQueue<>();
        source.put(1);

        assertEquals(
                List.of(2),
                AsyncSequence.of(source)
                        .mapConcurrent(5, item -> item + 1)
                        .take(1)
                        .toList());
    }

    @AsyncTest
    void aCursorRunsTheGeneratorOnlyWhenAskedAndACancelledNextLosesNothing() throws Exception {
        try (var cursor = endless.open()) {
            sleep(ofSeconds(1));
            assertEquals(List.of(), events);
            assertEquals(1, cursor.next());
            sleep(ofSeconds(1));
            assertEquals(List.of("made 1"), events);

            assertThrows(TimeoutException.class, () -> withTimeout(Duration.ofNanos(1), cursor::next));
            sleep(ofSeconds(1));

            assertEquals(2, cursor.next());
        }
        assertEquals(List.of("made 1", "made 2", "finally"), events);
    }

    @AsyncTest
    void severalTasksOfOneGeneratorMayEmit() throws Exception {
        AsyncSequence<Integer> merged = out -> Asyncio.withTaskScope(group -> {
            group.createTask(() -> endless.forEach(out));
            group.createTask(() -> endless.forEach(out));
        });
        List<Integer> got = new ArrayList<>();

        merged.take(3).forEach(item -> {
            sleep(ofMillis(5));
            got.add(item);
        });

        assertEquals(List.of(1, 1, 2), got);
        assertEquals(1, Asyncio.allTasks().size());
    }

    @AsyncTest
    void concurrentStepsKeepTheLimitThoughManyTasksEmit() throws Exception {
        AsyncSequence<Integer> merged = out -> Asyncio.withTaskScope(group -> {
            IntStream.range(0, 20).forEach(i -> group.createTask(() -> out.emit(i)));
        });
        for (int limit : List.of(1, 3)) {
            int[] running = {0};
            int[] most = {0};

            List<Integer> got = merged.mapConcurrent(limit, item -> {
                        most[0] = Math.max(most[0], ++running[0]);
                        sleep(ofMillis(5));
                        running[0]--;
                        return item;
                    })
                    .toList();

            assertEquals(IntStream.range(0, 20).boxed().toList(), got);
            assertEquals(limit, most[0]);
        }
    }

    @AsyncTest
    void aGeneratorThatEmitsAsItUnwindsDoesNotHoldUpAFailedStep() {
        AsyncSequence<Integer> withFooter = out -> {
            try {
                endless.forEach(out);
            } finally {
                out.emit(0);
            }
        };
        AsyncSequence<Integer> failing = withFooter.mapConcurrent(2, item -> {
            sleep(ofMillis(5));
            throw new IOException("step");
        });

        assertEquals("step", assertThrows(IOException.class, failing::toList).getMessage());
    }

    @AsyncTest
    void anEmitThatTimesOutKeepsItsItemAndCountsTowardsATake() throws Exception {
        AsyncSequence<Integer> hasty = out -> endless.forEach(item -> {
            try {
                withTimeout(ofMillis(1), () -> out.emit(item));
            } catch (TimeoutException slowConsumer) {
                // On to the next.
            }
        });
        Step<Integer, Integer> slow = item -> {
            sleep(ofSeconds(1));
            return item;
        };

        assertEquals(
                List.of(1, 2, 3, 4, 5), hasty.take(5).mapConcurrent(2, slow).toList());
    }

    @AsyncTest
    void anItemThatTheSinkRefusesDoesNotCountTowardsATake() throws Exception {
        AsyncSequence<Integer> persistent = out -> endless.forEach(item -> {
            try {
                out.emit(item);
            } catch (IOException refused) {
                // On to the next.
            }
        });
        List<Integer> got = new ArrayList<>();

        persistent.take(2).forEach(item -> {
            if (item == 2) {
                throw new IOException("not that one");
            }
            got.add(item);
        });

        assertEquals(List.of(1, 3), got);
    }

    @AsyncTest
    void tasksThatShareACursorAreServedInOrderAndACancelledOnePassesItsTurnOn() throws Exception {
        List<Task<Integer>> askers = new ArrayList<>();
        AsyncSequence<Integer> two = out -> {
            sleep(ofMillis(1));
            out.emit(1);
            // It has been woken for that item, and has not run yet.
            askers.get(0).cancel();
            sleep(ofMillis(1));
            out.emit(2);
        };
        try (AsyncSequence.Cursor<Integer> cursor = two.open()) {
            for (int i = 0; i < 5; i++) {
                askers.add(createTask(cursor::next));
            }
            assertEquals(Arrays.asList(1, 2, null, null), await(gather(askers.subList(1, 5))));
        }
    }

    @AsyncTest
    void aPublisherIsAskedOnlyForWhatIsConsumedAndIsCancelledAfterwards() throws Exception {
        try (SubmissionPublisher<Integer> publisher = new SubmissionPublisher<>(Runnable::run, 16)) {
            createTask(() -> IntStream.range(0, 10).forEach(publisher::submit));

            AsyncSequence.from(publisher).take(2).forEach(item -> {
                sleep(ofMillis(1));
                events.add(item + " with " + publisher.estimateMaximumLag() + " left");
            });

            assertEquals(List.of("0 with 9 left", "1 with 8 left"), events);
            assertFalse(publisher.hasSubscribers());
        }
    }

    /** Gives the numbers from 1 to {@code last} and then fails, in the work that it hands to {@code executor}. */
    private Flow.Publisher<Integer> countingTo(int last, Executor executor) {
        return subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            private int given;

            @Override
            public void request(long count) {
                requests.add(count);
                executor.execute(() -> {
                    for (long i = 0; i < count && given < last; i++) {
                        subscriber.onNext(++given);
                    }
                    if (given == last) {
                        subscriber.onError(failure);
                    }
                });
            }

            @Override
            public void cancel() {
                events.add("cancel");
            }
        });
    }

    @AsyncTest
    void aBufferAsksAPublisherOnAnotherThreadForManyItemsAtOnce() throws Exception {
        List<Integer> items = AsyncSequence.from(countingTo(2000, getRunningLoop()))
                .buffer(100)
                .take(1000)
                .toList();

        assertEquals(IntStream.rangeClosed(1, 1000).boxed().toList(), items);
        assertTrue(requests.size() < 30, requests.toString());
        assertEquals(List.of("cancel"), events);
    }

    @AsyncTest
    void aBufferedPublisherStaysExactlyItsSizeAheadOfASlowConsumer() throws Exception {
        List<Long> leads = new ArrayList<>();
        AsyncSequence.from(countingTo(100, getRunningLoop())).buffer(8).take(12).forEach(item -> {
            sleep(ofSeconds(1));
            leads.add(requests.stream().mapToLong(Long::longValue).sum() - item);
        });

        assertEquals(Collections.nCopies(12, 8L), leads);
    }

    @AsyncTest
    void publishersThatShareABufferShareItsRoom() throws Exception {
        AsyncSequence<Integer> merged = out -> withTaskGroup(group -> {
            for (int i = 0; i < 10; i++) {
                group.createTask(() ->
                        AsyncSequence.from(countingTo(1000, getRunningLoop())).forEach(out));
            }
        });
        merged.buffer(50).take(1).forEach(item -> sleep(ofSeconds(1)));

        long requested = requests.stream().mapToLong(Long::longValue).sum();
        assertTrue(requested > 50 && requested <= 50 + 10 + 1, requests.toString());
    }

    @AsyncTest
    void aPublisherThatIsAlwaysReadyLetsItsConsumerBeCancelled() {
        AsyncSequence<Integer> ready = AsyncSequence.from(countingTo(100_000, Runnable::run));
        for (AsyncSequence<Integer> items : List.of(ready, ready.buffer(100_000))) {
            List<Integer> taken = new ArrayList<>();
            Task<?> consumer = createTask(() -> items.forEach(taken::add));
            while (taken.isEmpty()) {
                sleep(ZERO);
            }
            consumer.cancel();

            assertThrows(CancelledError.class, consumer::await);
            assertTrue(taken.size() < 10_000, taken.size() + " items");
        }
    }

    @AsyncTest
    void aBufferOfAnySizeGivesAPublishersFailureAfterItsItems() {
        List<Integer> taken = new ArrayList<>();
        AsyncSequence<Integer> items =
                AsyncSequence.from(countingTo(3, getRunningLoop())).buffer(Integer.MAX_VALUE);

        assertSame(failure, assertThrows(IOException.class, () -> items.forEach(taken::add)));
        assertEquals(List.of(1, 2, 3), taken);
    }

    @AsyncTest
    void aSequenceGoesThroughBothBridgesAtItsConsumersPace() throws Exception {
        AsyncSequence.from(endless.toPublisher(getRunningLoop())).take(2).forEach(item -> sleep(ofSeconds(1)));
        sleep(ofSeconds(1));

        assertEquals(List.of("made 1", "made 2", "made 3", "finally"), events);
    }

    @Test
    void aSubscriberIsToldWhenTheLoopEnds() throws Exception {
        List<CompletableFuture<Void>> consumed = new ArrayList<>();
        VirtualLoop.run(() -> {
            AsyncSequence<ByteBuffer> silent = out -> Checks.hang();
            var subscriber = java.net.http.HttpResponse.BodySubscribers.discarding();
            silent.map(List::of).toPublisher(getRunningLoop()).subscribe(subscriber);
            consumed.add(subscriber.getBody().toCompletableFuture());
            sleep(ofSeconds(1));
        });

        assertThrows(CancellationException.class, consumed.get(0)::join);
    }

    @AsyncTest
    void aFailureThatWaitsItsTurnIsDroppedIfTheConsumerStopsAndOneThatIsSharedIsThrownOnce() throws Exception {
        AsyncSequence<Integer> failsThird = AsyncSequence.of(List.of(1, 2, 3, 4))
                .mapConcurrent(4, item -> {
                    if (item >= 3) {
                        throw failure;
                    }
                    return item;
                });

        assertEquals(List.of(1, 2), failsThird.take(2).toList());
        failsThird.buffer(4).take(1).forEach(item -> sleep(ofSeconds(1)));
        assertSame(failure, assertThrows(IOException.class, failsThird::toList));
    }

    @AsyncTest
    void anEmitterThatCameTooLateEndsWithTheTake() throws Exception {
        AsyncSequence<Integer> gathered = out -> await(gather(() -> out.emit(1), () -> out.emit(2)));

        gathered.take(1).forEach(item -> sleep(ofSeconds(1)));

        sleep(ZERO);
        assertEquals(1, Asyncio.allTasks().size());
    }

    @AsyncTest
    void aCursorThatIsClosedUnderAWaitingTaskDoesNotLookEnded() throws Exception {
        AsyncSequence<Integer> silent = out -> Checks.hang();
        var cursor = silent.open();
        Task<?> waiting = createTask(cursor::next);
        sleep(ofSeconds(1));

        cursor.close();

        assertThrows(IllegalStateException.class, waiting::await);
        assertThrows(NullPointerException.class, AsyncSequence.of(Arrays.asList(1, null))::toList);
    }

    @AsyncTest
    void aSubscriptionIsCancelledWhileATimeoutOfItsGeneratorUnwinds() {
        AsyncSequence<Integer> polling = out -> {
            while (true) {
                try {
                    withTimeout(ofSeconds(1), () -> {
                        try {
                            Checks.hang();
                        } finally {
                            sleep(ofSeconds(1));
                        }
                    });
                } catch (TimeoutException again) {
                    events.add("polled");
                }
            }
        };

        assertThrows(
                TimeoutException.class,
                () -> withTimeout(ofMillis(1500), AsyncSequence.from(polling.toPublisher(getRunningLoop()))::toList));

        sleep(ofSeconds(10));
        assertEquals(List.of(), events);
        assertEquals(1, Asyncio.allTasks().size());
    }
}
