package io.asyncio;

import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.hang;
import static java.time.Duration.ofMillis;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Logs;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An interrupt of the thread that waits for a run. */
final class InterruptTest {
    private final Thread caller = Thread.currentThread();
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    @Tag("A5")
    void itCancelsMainAndIsThrownAfterTheCleanUp() {
        assertThrows(
                InterruptedException.class,
                () -> Virtual.run(() -> {
                    try {
                        interruptCaller();
                        hang();
                    } finally {
                        sleep(ofMillis(1));
                        events.add("cleaned up");
                    }
                }));

        assertEquals(List.of("cleaned up"), events);
        assertFalse(Thread.interrupted());
    }

    @Test
    @Tag("A5")
    void aMainThatCatchesTheCancellationReturnsNormally() throws Exception {
        Virtual.run(() -> {
            interruptCaller();
            events.add(assertThrows(CancelledError.class, Checks::hang).getMessage());
        });

        assertEquals(List.of("the program was interrupted"), events);
        assertFalse(Thread.interrupted());
    }

    @Test
    @Tag("A5")
    void aSecondOneCutsTheCleanUpShort() {
        assertThrows(
                InterruptedException.class,
                () -> Virtual.run(() -> {
                    toThread(() -> "an idle executor is no cause for a warning");
                    interruptCaller();
                    assertThrows(CancelledError.class, Checks::hang);
                    interruptCaller();
                    events.add(
                            assertThrows(Error.class, Checks::hang).getClass().getSimpleName());
                }));

        assertEquals(List.of("LoopClosedError"), events);
    }

    @Test
    void oneThatComesTooLateToCancelMainIsKeptForTheCaller() throws Exception {
        Virtual.run(this::interruptCaller);

        assertTrue(Thread.interrupted());
    }

    @Test
    @Tag("A6")
    void aWorkerIsNotInterruptedAndIsWaitedForOnlyBriefly(Logs logs) {
        CountDownLatch release = new CountDownLatch(1);

        assertThrows(
                InterruptedException.class,
                () -> Virtual.run(() -> toThread(() -> {
                    caller.interrupt();
                    release.await();
                    events.add("undisturbed");
                })));

        logs.take("is still running");
        release.countDown();
        await().until(() -> events.contains("undisturbed"));
    }

    @Test
    void itStopsRunForeverAndCancelsNothing() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            Future<Integer> future = loop.createFuture();
            Task<Integer> task = loop.createTask(() -> {
                interruptCaller();
                return future.await();
            });

            assertThrows(InterruptedException.class, loop::runForever);
            caller.interrupt();
            assertThrows(InterruptedException.class, () -> loop.runUntilComplete(task));

            future.setResult(7);
            assertEquals(7, loop.runUntilComplete(task));
        }
    }

    /** Blocks the loop until the caller has passed the interrupt on to it. */
    private void interruptCaller() {
        EventLoop loop = getRunningLoop();
        caller.interrupt();
        while (!loop.scheduler().hasWork()) {
            Thread.onSpinWait();
        }
    }
}
