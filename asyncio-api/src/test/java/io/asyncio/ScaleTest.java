package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.asyncio.internal.baton.TaskMode;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.AsyncSemaphore;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ten times the size must take about ten times the work, where a search or a copy at each step would take a hundred. */
final class ScaleTest {
    private static final int MOST_GROWTH = 35;
    private static final int ATTEMPTS = 4;
    private static final int ITEMS = 10_000;
    private static final int TASKS = TaskMode.CURRENT == TaskMode.PLATFORM ? 100 : 3000;

    private interface Sized {
        void run(int size) throws Exception;
    }

    /** Noise only adds, so the least of a few attempts counts. */
    private static void assertProportional(int size, Sized program) throws Exception {
        long small = Long.MAX_VALUE;
        long large = Long.MAX_VALUE;
        workOf(size, program);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            large = Math.min(large, workOf(10 * size, program));
            small = Math.min(small, workOf(size, program));
            if (large < MOST_GROWTH * small) {
                return;
            }
        }
        fail("From " + size + " to " + 10 * size + ", the work grew " + large / small + " times");
    }

    /** CPU time, without that of the compiler, the collector and other processes. */
    private static long workOf(int size, Sized program) throws Exception {
        long[] work = {0};
        Virtual.run(() -> {
            Map<Long, Long> before = cpuOfLiveThreads();
            program.run(size);
            // Thread by thread, or one that ends meanwhile would take its whole life's time off the sum.
            cpuOfLiveThreads()
                    .forEach((thread, time) -> work[0] += Math.max(0, time - before.getOrDefault(thread, 0L)));
        });
        return Math.max(1, work[0]);
    }

    private static Map<Long, Long> cpuOfLiveThreads() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(thread -> thread, threads::getThreadCpuTime));
    }

    @Test
    void theMeasureCatchesWorkThatGrowsWithTheSquare() {
        assertThrows(
                AssertionError.class,
                () -> assertProportional(2000, size -> {
                    List<Object> line = Stream.generate(Object::new).limit(size).toList();
                    assertEquals(size, line.stream().filter(line::contains).count());
                }));
    }

    @Test
    void timersOfWhichHalfAreCancelled() throws Exception {
        assertProportional(5 * ITEMS, size -> {
            Random random = new Random(1);
            int[] fired = {0};
            List<Handle> handles = Stream.<Handle>generate(
                            () -> getRunningLoop().callLater(ofMillis(random.nextInt(1000)), () -> fired[0]++))
                    .limit(size)
                    .toList();

            handles.subList(0, size / 2).forEach(Handle::cancel);
            sleep(ofSeconds(1));

            assertEquals(size / 2, fired[0]);
        });
    }

    @Test
    void contextVariablesThatAreSetReadAndReset() throws Exception {
        assertProportional(ITEMS, size -> {
            List<ContextVar<Object>> variables = Stream.generate(() -> new ContextVar<Object>("v"))
                    .limit(size)
                    .toList();

            List<ContextVar.Token> tokens =
                    variables.stream().map(each -> each.set(each)).toList();
            Context copy = Context.copyCurrent();
            tokens.forEach(ContextVar.Token::close);

            assertTrue(variables.stream().allMatch(each -> copy.get(each) == each && each.get(null) == null));
        });
    }

    @Test
    void doneCallbacksThatAreRemoved() throws Exception {
        assertProportional(ITEMS, size -> {
            Future<Integer> future = getRunningLoop().createFuture();
            List<Integer> called = new ArrayList<>();
            List<DoneCallback<Integer>> callbacks = new ArrayList<>();
            IntStream.range(0, size).forEach(number -> callbacks.add(done -> called.add(number)));
            callbacks.forEach(future::addDoneCallback);
            DoneCallback<Integer> kept = callbacks.remove(7);
            Collections.shuffle(callbacks, new Random(1));

            assertEquals(
                    size - 1,
                    callbacks.stream().mapToInt(future::removeDoneCallback).sum());
            future.addDoneCallback(kept);
            assertEquals(2, future.removeDoneCallback(kept));
            future.addDoneCallback(kept);
            future.setResult(0);
            sleep(ZERO);

            assertEquals(List.of(7), called);
        });
    }

    @Test
    void aChainOfTasksThatAreEachCancelled() throws Exception {
        assertProportional(TASKS, size -> {
            List<Task<Void>> chain = new ArrayList<>(List.of(createTask(Checks::hang)));
            while (chain.size() < size) {
                Task<Void> before = chain.get(chain.size() - 1);
                chain.add(createTask(before));
            }
            sleep(ZERO);

            chain.forEach(Task::cancel);

            // A count is a visit, so this holds the walk to its bound without a clock.
            assertTrue(chain.stream().allMatch(task -> task.cancelling() <= 65));
            assertAllEndCancelled(chain);
        });
    }

    @Test
    void aGraphOfDiamondsThatIsCancelledFromTheTop() throws Exception {
        assertProportional(TASKS, size -> {
            List<Task<Void>> graph = new ArrayList<>(List.of(createTask(Checks::hang), createTask(Checks::hang)));
            while (graph.size() < size) {
                List<Task<Void>> below = List.copyOf(graph.subList(graph.size() - 2, graph.size()));
                graph.add(createTask(() -> {
                    await(gather(below));
                }));
            }
            sleep(ZERO);

            graph.get(size - 1).cancel();

            assertEquals(
                    List.of(8, 5, 3, 2, 1, 1),
                    graph.subList(size - 6, size).stream().map(Task::cancelling).toList());
            assertAllEndCancelled(graph);
        });
    }

    @Test
    void aTaskThatRefusedAFloodOfCancellationsIsReachedByTheNext() throws Exception {
        Virtual.run(() -> {
            Task<Void> bottom = createTask(() -> {
                assertThrows(CancelledError.class, Checks::hang);
                Checks.hang();
            });
            Task<Void> top = createTask(bottom);
            sleep(ZERO);
            IntStream.range(0, 1000).forEach(unused -> top.cancel());
            sleep(ofSeconds(1));
            assertFalse(top.isDone());

            top.cancel();

            assertAllEndCancelled(List.of(bottom, top));
        });
    }

    @Test
    void aLockThatServesBehindWaitersThatAreAllCancelled() throws Exception {
        assertProportional(TASKS, size -> {
            AsyncLock lock = new AsyncLock();
            lock.acquire();
            List<Task<Void>> waiters = startAndCancel(size, lock::acquire);
            lock.release();

            for (int i = 0; i < 10 * size; i++) {
                lock.hold(() -> {});
            }

            assertAllEndCancelled(waiters);
            assertFalse(lock.isLocked());
        });
    }

    @Test
    void aSemaphoreThatKeepsItsCountWhenAllItsWaitersAreCancelled() throws Exception {
        assertProportional(TASKS, size -> {
            AsyncSemaphore semaphore = new AsyncSemaphore(0);

            assertAllEndCancelled(startAndCancel(size, semaphore::acquire));

            semaphore.release();
            semaphore.acquire();
            assertTrue(semaphore.isLocked());
        });
    }

    @Test
    void aConditionThatIsFreeWhenAllItsWaitersAreCancelled() throws Exception {
        assertProportional(TASKS, size -> {
            AsyncCondition condition = new AsyncCondition();

            assertAllEndCancelled(startAndCancel(size, () -> condition.hold(() -> condition.await())));

            assertFalse(condition.isLocked());
        });
    }

    @Test
    void aQueueThatLosesNothingWhenAllItsConsumersAreCancelled() throws Exception {
        assertProportional(TASKS, size -> {
            AsyncQueue<Integer> queue = new AsyncQueue<>();
            List<Task<Void>> waiters = startAndCancel(size, queue::get);
            queue.put(7);

            assertAllEndCancelled(waiters);

            assertEquals(7, queue.get());
        });
    }

    @Test
    void aFutureThatOutlivesShieldedWaitersAndIsCancelledWithDirectOnes() throws Exception {
        assertProportional(TASKS, size -> {
            Future<Integer> future = getRunningLoop().createFuture();

            assertAllEndCancelled(
                    startAndCancel(size, () -> Asyncio.shield(future).await()));
            assertFalse(future.isDone());

            assertAllEndCancelled(startAndCancel(size, future::await));
            assertTrue(future.isCancelled());
        });
    }

    /** In random order, so that a search from either end of a line is slow. */
    private static List<Task<Void>> startAndCancel(int count, Action wait) {
        List<Task<Void>> waiters = new ArrayList<>(
                Stream.generate(() -> createTask(wait)).limit(count).toList());
        sleep(ZERO);
        Collections.shuffle(waiters, new Random(1));
        waiters.forEach(Task::cancel);
        return waiters;
    }

    private static void assertAllEndCancelled(List<Task<Void>> waiters) {
        waitAll(waiters);
        assertTrue(waiters.stream().allMatch(Task::isCancelled));
    }
}
