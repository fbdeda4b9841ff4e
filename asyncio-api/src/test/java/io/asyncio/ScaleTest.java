package io.asyncio;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.internal.baton.TaskMode;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.AsyncSemaphore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sizes at which work that grows with their square would run into the tests' time limit. */
final class ScaleTest {
    private static final int TIMERS = 1_000_000;
    private static final int WAITERS = TaskMode.CURRENT == TaskMode.PLATFORM ? 1000 : 100_000;

    @Test
    void ofAMillionTimersTheHalfThatIsNotCancelledFires() throws Exception {
        Virtual.run(() -> {
            Random random = new Random(1);
            int[] fired = {0};
            List<Handle> handles = Stream.<Handle>generate(
                            () -> getRunningLoop().callLater(ofMillis(random.nextInt(1000)), () -> fired[0]++))
                    .limit(TIMERS)
                    .toList();

            handles.subList(0, TIMERS / 2).forEach(Handle::cancel);
            sleep(ofSeconds(1));

            assertEquals(TIMERS / 2, fired[0]);
        });
    }

    @Test
    void aLockServesAtOnceBehindWaitersThatAreAllCancelled() throws Exception {
        Virtual.run(() -> {
            AsyncLock lock = new AsyncLock();
            lock.acquire();
            List<Task<Void>> waiters = startAndCancel(lock::acquire);
            lock.release();

            for (int i = 0; i < 10 * WAITERS; i++) {
                lock.hold(() -> {});
            }

            assertAllEndCancelled(waiters);
            assertFalse(lock.isLocked());
        });
    }

    @Test
    void aSemaphoreKeepsItsCountWhenAllItsWaitersAreCancelled() throws Exception {
        Virtual.run(() -> {
            AsyncSemaphore semaphore = new AsyncSemaphore(0);

            assertAllEndCancelled(startAndCancel(semaphore::acquire));

            semaphore.release();
            semaphore.acquire();
            assertTrue(semaphore.isLocked());
        });
    }

    @Test
    void aConditionIsFreeWhenAllItsWaitersAreCancelled() throws Exception {
        Virtual.run(() -> {
            AsyncCondition condition = new AsyncCondition();

            assertAllEndCancelled(startAndCancel(() -> condition.hold(() -> condition.await())));

            assertFalse(condition.isLocked());
        });
    }

    @Test
    void aQueueLosesNothingWhenAllItsConsumersAreCancelled() throws Exception {
        Virtual.run(() -> {
            AsyncQueue<Integer> queue = new AsyncQueue<>();
            List<Task<Void>> waiters = startAndCancel(queue::get);
            queue.put(7);

            assertAllEndCancelled(waiters);

            assertEquals(7, queue.get());
        });
    }

    @Test
    void aFutureOutlivesWaitersThatAreAllCancelled() throws Exception {
        Virtual.run(() -> {
            Future<Integer> future = getRunningLoop().createFuture();

            assertAllEndCancelled(startAndCancel(() -> Asyncio.shield(future).await()));

            assertFalse(future.isDone());
        });
    }

    @Test
    void cancellingThoseWhoAwaitAFutureDirectlyCancelsIt() throws Exception {
        Virtual.run(() -> {
            Future<Integer> future = getRunningLoop().createFuture();

            assertAllEndCancelled(startAndCancel(future::await));

            assertTrue(future.isCancelled());
        });
    }

    /** In random order, so that a search from either end of a line is slow. */
    private static List<Task<Void>> startAndCancel(Action wait) {
        List<Task<Void>> waiters = new ArrayList<>(
                Stream.generate(() -> createTask(wait)).limit(WAITERS).toList());
        sleep(ZERO);
        Collections.shuffle(waiters, new Random(1));
        waiters.forEach(Task::cancel);
        return waiters;
    }

    private static void assertAllEndCancelled(List<Task<Void>> waiters) {
        waitAll(waiters);
        assertEquals(WAITERS, waiters.stream().filter(Task::isCancelled).count());
    }
}
