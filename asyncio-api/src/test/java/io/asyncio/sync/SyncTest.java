package io.asyncio.sync;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Task;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import org.junit.jupiter.api.Test;

/** What the conformance scenarios do not reach. */
final class SyncTest {
    @Test
    void holdGivesTheValueOrTheExceptionOfItsBodyAndReleases() throws Exception {
        Virtual.run(() -> {
            AsyncLock lock = new AsyncLock();

            assertTrue(lock.hold(lock::isLocked));
            assertThrows(
                    IOException.class,
                    () -> lock.hold(() -> {
                        throw new IOException();
                    }));
            assertFalse(lock.isLocked());
        });
    }

    @Test
    void conditionsShareALockAndAwaitUntilOutlastsAnEarlySignal() throws Exception {
        Virtual.run(() -> {
            AsyncLock lock = new AsyncLock();
            AsyncCondition condition = new AsyncCondition(lock);
            int[] count = {0};
            Task<Integer> waiter = createTask(() -> lock.hold(() -> {
                condition.awaitUntil(() -> count[0] == 2);
                return count[0];
            }));

            for (int i = 0; i < 2; i++) {
                sleep(ZERO);
                new AsyncCondition(lock).hold(() -> {
                    count[0]++;
                    condition.signal();
                });
            }

            assertEquals(2, await(waiter));
        });
    }

    @Test
    void aBarrierShowsItsState() throws Exception {
        Virtual.run(() -> {
            AsyncBarrier barrier = new AsyncBarrier(2);
            Task<Integer> waiter = createTask(barrier::await);
            sleep(ZERO);
            assertEquals(List.of(2, 1), List.of(barrier.parties(), barrier.waitingCount()));

            barrier.abort();

            assertFails(BrokenBarrierException.class, waiter::await, "aborted");
            assertTrue(barrier.isBroken());
            barrier.reset();
            assertFalse(barrier.isBroken());
        });
    }

    @Test
    void aPriorityQueueFollowsItsComparatorAndNeedsNoLoopUntilItWaits() {
        AsyncQueue<String> queue = AsyncQueue.priority(2, Comparator.comparingInt(String::length));
        queue.putNowait("aa");
        queue.putNowait("z");

        assertTrue(queue.isFull());
        assertEquals(List.of("z", "aa"), List.of(queue.getNowait(), queue.getNowait()));
    }

    @Test
    void anObjectBelongsToTheFirstLoopThatUsesItUntilThatCloses() throws Exception {
        AsyncLock lock = new AsyncLock();
        try (VirtualLoop first = new VirtualLoop()) {
            first.runUntilComplete(() -> lock.hold(() -> {}));

            assertFails(IllegalStateException.class, () -> Virtual.run(lock::acquire), "belongs to " + first);
        }

        Virtual.run(lock::acquire);
        assertTrue(lock.isLocked());
    }

    @Test
    void oneLoopCanMakeAnObjectForAnother() throws Exception {
        Virtual.run(() -> {
            AsyncEvent event = new AsyncEvent();

            toThread(() -> Virtual.run(event::set));

            assertTrue(event.isSet());
        });
    }

    @Test
    void misuseNamesTheValueOrTheFix() {
        assertFails(IllegalArgumentException.class, () -> new AsyncSemaphore(-1), "-1");
        assertFails(IllegalArgumentException.class, () -> new AsyncBarrier(0), "not 0");
        assertFails(IllegalStateException.class, new AsyncLock()::release, "hold(");
        assertFails(IllegalStateException.class, AsyncSemaphore.bounded(2)::release, "all 2 permits");
        assertFails(IllegalStateException.class, new AsyncCondition()::signalAll, "condition.hold(");
        assertFails(IllegalStateException.class, new AsyncQueue<>()::taskDone, "once a get");
        assertFails(NullPointerException.class, () -> new AsyncQueue<String>().putNowait(null), "shutdown()");
    }
}
