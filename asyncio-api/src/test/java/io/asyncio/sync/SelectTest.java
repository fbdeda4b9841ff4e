package io.asyncio.sync;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.TaskOptions;
import io.asyncio.contract.Steps;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.streams.StreamReader;
import io.asyncio.support.Virtual;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;

final class SelectTest {
    private final AsyncQueue<Integer> left = new AsyncQueue<>();
    private final AsyncQueue<Integer> right = new AsyncQueue<>();
    private final AsyncEvent event = new AsyncEvent();

    @AsyncTest
    void theFirstReadyBranchRunsAndNoOtherTakesAnything() throws Exception {
        Future<Integer> future = getRunningLoop().createFuture();
        Select<String> select = new Select<String>()
                .onGet(left, item -> "left " + item)
                .onGet(right, item -> "right " + item)
                .onSet(event, () -> "set")
                .onDone(future, result -> "done " + result)
                .onTimeout(ofSeconds(1), () -> "idle");
        assertEquals("idle", select.await());
        assertEquals("idle", select.await());
        assertEquals(2000, Virtual.millis());
        getRunningLoop().callSoon(() -> {
            assertEquals(1, Asyncio.allTasks().size());
            future.setResult(3);
            event.set();
            right.putNowait(2);
            left.putNowait(1);
        });

        assertEquals("left 1", select.await());
        assertEquals("right 2", select.await());
        assertEquals("set", select.await());
        event.clear();
        assertEquals("done 3", select.await());
        assertEquals(0, getRunningLoop().statistics().timers());
    }

    @AsyncTest
    void anEventThatWasSetForAMomentCounts() throws Exception {
        getRunningLoop().callSoon(() -> {
            event.set();
            event.clear();
        });

        assertTrue(new Select<Boolean>().onSet(event, () -> true).await());
    }

    @AsyncTest
    void anEndOrAFailureIsThrownAndACancellationLeavesTheFuture() {
        Future<Integer> future = getRunningLoop().createFuture();
        Select<Integer> select =
                new Select<Integer>().onDone(future, result -> result).onGet(left, item -> item);
        assertThrows(TimeoutException.class, () -> waitFor(select, ofSeconds(1)));
        assertFalse(future.isDone());

        getRunningLoop().callSoon(() -> left.shutdown());
        assertThrows(QueueShutDownException.class, select::await);
        future.setException(new IOException());
        assertThrows(IOException.class, select::await);
        assertFails(IllegalStateException.class, new Select<>()::await, "no branch");
    }

    @AsyncTest
    void everyItemIsDeliveredOnceAndNoneWaitsWhileAConsumerDoes() {
        Steps.forSeeds(400, new Integer[] {0, 1, 2}, SelectTest::play);
    }

    private static void play(int capacity, SplittableRandom random) {
        List<AsyncQueue<Integer>> queues = List.of(new AsyncQueue<>(capacity), new AsyncQueue<>(capacity));
        AsyncEvent noise = new AsyncEvent();
        List<Integer> delivered = new ArrayList<>();
        List<Integer> put = new ArrayList<>();
        List<Task<?>> tasks = new ArrayList<>();
        Map<Task<?>, List<AsyncQueue<Integer>>> consumers = new HashMap<>();
        for (int step = 0; step < 40; step++) {
            AsyncQueue<Integer> one = queues.get(random.nextInt(2));
            AsyncQueue<Integer> other = queues.get(random.nextInt(2));
            int item = step;
            Duration patience = ofMillis(random.nextInt(4));
            switch (random.nextInt(9)) {
                case 0, 1 ->
                    tasks.add(createTask(() -> {
                        one.put(item);
                        put.add(item);
                    }));
                case 2, 3 -> {
                    Select<Boolean> select = new Select<Boolean>()
                            .onSet(noise, () -> false)
                            .onGet(one, delivered::add)
                            .onGet(other, delivered::add);
                    Task<?> task = createTask(random.nextBoolean() ? select : select.onTimeout(patience, () -> false));
                    tasks.add(task);
                    consumers.put(task, List.of(one, other));
                }
                case 4 -> {
                    Task<?> task = createTask(() -> delivered.add(one.get()));
                    tasks.add(task);
                    consumers.put(task, List.of(one));
                }
                case 5 ->
                    tasks.stream()
                            .skip(random.nextInt(tasks.size() + 1))
                            .limit(1)
                            .forEach(Future::cancel);
                case 6 -> {
                    if (!one.isFull()) {
                        one.putNowait(item);
                        put.add(item);
                    }
                    if (random.nextInt(3) == 0) {
                        noise.set();
                        noise.clear();
                    }
                }
                default -> sleep(random.nextInt(4) == 0 ? ofMillis(1) : ZERO);
            }
        }
        sleep(ofSeconds(1));

        consumers.forEach(
                (task, its) -> assertTrue(task.isDone() || its.stream().allMatch(AsyncQueue::isEmpty)));
        tasks.forEach(Future::cancel);
        sleep(ofSeconds(1));
        for (AsyncQueue<Integer> queue : queues) {
            assertContains(queue.toString(), "0 waiting to get");
            queue.shutdown();
            queue.forEach(delivered::add);
        }
        assertEquals(put.stream().sorted().toList(), delivered.stream().sorted().toList());
    }

    @AsyncTest
    void aQueueIsIteratedUntilItsShutdownAndALockIsHeldForABlock() {
        AsyncLock lock = new AsyncLock();
        createTask(() -> {
            left.put(1);
            sleep(ofSeconds(1));
            left.put(2);
            left.shutdown();
        });
        List<String> seen = new ArrayList<>();

        for (int item : left) {
            try (var held = lock.held()) {
                seen.add(item + " " + lock);
                held.close();
            }
        }

        assertEquals(List.of("1 AsyncLock[held by 'main', 0 waiting]", "2 AsyncLock[held by 'main', 0 waiting]"), seen);
        assertFalse(lock.isLocked());
    }

    @AsyncTest
    void eachShowsItsState() {
        AsyncQueue<Integer> queue = new AsyncQueue<>(1);
        queue.put(1);
        createTask(() -> queue.put(2));
        createTask(event::await);
        StreamReader reader = new StreamReader();
        reader.feedData(new byte[3]);
        reader.feedEof();
        sleep(ZERO);

        assertContains(queue.toString(), "1 of 1 items", "1 waiting to put");
        assertEquals("AsyncEvent[clear, 1 waiting]", event.toString());
        assertEquals("AsyncSemaphore[2 free, 0 waiting]", new AsyncSemaphore(2).toString());
        assertEquals("AsyncBarrier[filling, 0 of 3 waiting]", new AsyncBarrier(3).toString());
        assertContains(new AsyncCondition().toString(), "AsyncLock[free");
        assertEquals("StreamReader[3 bytes buffered, ended]", reader.toString());
        assertEquals("Timeout[new, no deadline]", io.asyncio.Timeout.after(null).toString());
        assertContains(ServerOptions.DEFAULT.withBacklog(7).toString(), "backlog=7");
        assertContains(ConnectOptions.DEFAULT.withKeepAlive(true).toString(), "keepAlive=true");
        assertContains(DatagramOptions.local("here", 5).toString(), "here");
        assertContains(TaskOptions.named("job").toString(), "name=job");
    }

    @AsyncTest
    void anIteratorThatOnlyLooksLeavesTheItemToAnotherGetter() throws Exception {
        createTask(() -> left.iterator().hasNext());
        Task<Integer> getter = createTask(left::get);
        sleep(ZERO);

        left.put(1);

        assertEquals(1, await(getter));
    }
}
