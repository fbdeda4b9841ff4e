package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.EventLoop;
import io.asyncio.Task;
import io.asyncio.TaskOptions;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.testing.VirtualLoop;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

final class VirtualClockTest {
    @Test
    void runUntilIdleJumpsThroughTimersWaitsForThreadsAndLeavesOtherWaitsAlone() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            Task<?> stuck = loop.createTask(Checks::hang);
            Task<?> busy = loop.createTask(() -> {
                sleep(ofDays(365));
                toThread(() -> Thread.sleep(20));
            });

            loop.runUntilIdle();

            assertEquals(ofDays(365).toNanos(), loop.time().nanos());
            assertTrue(busy.isDone());
            assertFalse(stuck.isDone());
        }
    }

    @Test
    void theClockDoesNotJumpWhileAThreadWorks() throws Exception {
        Virtual.run(() -> {
            withTimeout(ofDays(1), () -> toThread(() -> Thread.sleep(50)));

            assertEquals(0, Virtual.millis());
        });
    }

    @Test
    void aTimeoutStillEndsTheWaitForAThreadThatIsStuck() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Virtual.run(() -> {
            assertThrows(
                    TimeoutException.class, () -> withTimeout(ofMillis(20), () -> toThread(() -> release.await())));

            release.countDown();
            assertEquals(20, Virtual.millis());
        });
    }

    @Test
    void aWorkerThatKeepsWakingTheLoopDoesNotHoldOffATimeout() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Virtual.run(() -> {
            EventLoop loop = Asyncio.getRunningLoop();
            Action chatter = () -> {
                while (!release.await(1, TimeUnit.MILLISECONDS)) {
                    loop.callSoonThreadsafe(() -> {});
                }
            };
            assertThrows(TimeoutException.class, () -> withTimeout(ofMillis(300), () -> toThread(chatter)));
            release.countDown();
        });
    }

    @Test
    void timeSpentOnEarlierWorkDoesNotCountAgainstALaterTimeout() throws Exception {
        Virtual.run(() -> {
            withTimeout(ofHours(1), () -> toThread(() -> Thread.sleep(2100)));
            withTimeout(ofSeconds(2), () -> toThread(() -> Thread.sleep(20)));

            assertEquals(0, Virtual.millis());
        });
    }

    @Test
    void aRunThatCanNeverFinishShowsWhereEachTaskWaits() {
        assertFails(
                IllegalStateException.class,
                () -> Virtual.run(() -> await(createTask(VirtualClockTest::consume, TaskOptions.named("consumer")))),
                "can never finish",
                "- 'main' waits for Task 'consumer'",
                "- 'consumer' waits for",
                "AsyncQueue.get",
                "VirtualClockTest.consume(VirtualClockTest.java:");
    }

    private static void consume() {
        new AsyncQueue<String>().get();
    }

    @Test
    void aTaskThatOnlyYieldsDoesNotStopTimeForGood() throws Exception {
        Virtual.run(() -> assertThrows(
                TimeoutException.class,
                () -> Asyncio.withTimeout(Duration.ofMillis(1), () -> {
                    while (Asyncio.currentTask() != null) {
                        Asyncio.sleep(Duration.ZERO);
                    }
                })));
    }
}
