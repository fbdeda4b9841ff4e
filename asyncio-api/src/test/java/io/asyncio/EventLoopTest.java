package io.asyncio;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.reportsOf;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Logs;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class EventLoopTest {
    private final VirtualLoop loop = new VirtualLoop();
    private final List<String> events = new ArrayList<>();

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void stopLetsTheBatchFinishAndKeepsWhatItAddsForTheNextRun() throws Exception {
        loop.callSoon(loop::stop);
        loop.callSoon(() -> {
            events.add("same batch");
            loop.callSoon(() -> events.add("added"));
            loop.callLater(ZERO, () -> events.add("timer"));
        });

        loop.runForever();
        assertEquals(List.of("same batch"), events);

        loop.runUntilIdle();
        assertEquals(List.of("same batch", "added", "timer"), events);
    }

    @Test
    void stopBeforeARunMakesItOnePassLong() throws Exception {
        loop.callSoon(() -> {
            events.add("first");
            loop.callSoon(() -> events.add("second"));
        });
        loop.stop();

        loop.runForever();

        assertEquals(List.of("first"), events);
    }

    @Test
    void isRunningOnlyDuringARun() throws Exception {
        assertFalse(loop.isRunning());
        assertTrue(loop.runUntilComplete(() -> loop.isRunning() && Asyncio.getRunningLoop() == loop));
        assertFalse(loop.isRunning());
    }

    @Test
    void runUntilCompleteThrowsTheFailureItself() {
        IOException failure = new IOException();

        assertSame(failure, assertThrows(IOException.class, () -> loop.runUntilComplete(throwing(failure))));
    }

    @Test
    void aRunThatIsStoppedEarlyThrowsAndItsTaskGoesOnInTheNext() throws Exception {
        Task<Integer> task = loop.createTask(() -> {
            loop.stop();
            sleep(ofSeconds(1));
            return 7;
        });

        assertFails(IllegalStateException.class, () -> loop.runUntilComplete(task), "was stopped before");

        loop.callLater(ofSeconds(2), () -> events.add("the first run's goal did not stop the second"));
        loop.runUntilIdle();
        assertEquals(7, task.result());
        assertEquals(1, events.size());
    }

    @Test
    void callsFromAnotherThreadWakeTheLoopAndKeepTheirOrder() throws Exception {
        List<Integer> seen = new ArrayList<>();
        loop.callSoon(() -> CompletableFuture.runAsync(() -> {
            IntStream.range(0, 10_000).forEach(i -> loop.callSoonThreadsafe(() -> seen.add(i)));
            loop.execute(loop::stop);
        }));

        loop.runForever();

        assertEquals(IntStream.range(0, 10_000).boxed().toList(), seen);
    }

    @Test
    void betweenRunsBothWaysOfSchedulingKeepOneOrder() throws Exception {
        loop.callSoon(() -> events.add("a"));
        loop.callSoonThreadsafe(() -> events.add("b"));
        loop.callSoon(() -> events.add("c"));

        loop.runUntilIdle();

        assertEquals(List.of("a", "b", "c"), events);
    }

    @Test
    void aThreadsafeHandleCanBeCancelledFromAnotherThread() throws Exception {
        loop.callSoon(() -> {
            Handle handle = loop.callSoonThreadsafe(() -> events.add("ran"));
            CompletableFuture.runAsync(handle::cancel).join();
            events.add("cancelled " + handle.isCancelled());
        });

        loop.runUntilIdle();

        assertEquals(List.of("cancelled true"), events);
    }

    @Test
    void aTaskStartedEagerlyByAThreadsafeCallbackCanCancelItsHandle() throws Exception {
        List<Handle> handle = new ArrayList<>();
        handle.add(loop.callSoonThreadsafe(
                () -> loop.createTask(() -> handle.get(0).cancel(), TaskOptions.DEFAULT.withEagerStart(true))));

        loop.runUntilIdle();

        assertTrue(handle.get(0).isCancelled());
    }

    @Test
    void aFailingCallbackReachesTheHandlerAndTheLoopGoesOn() throws Exception {
        List<ErrorReport> reports = reportsOf(loop);
        IOException failure = new IOException();
        Handle handle = loop.callSoon(throwing(failure));
        loop.callSoon(() -> events.add("next"));

        loop.runUntilIdle();

        assertEquals(List.of(ErrorReport.of("A callback failed", failure).withHandle(handle)), reports);
        assertEquals(List.of("next"), events);
    }

    @Test
    void withNoHandlerAFailureIsLogged(Logs logs) throws Exception {
        reportsOf(loop);
        loop.setExceptionHandler(null);
        IOException failure = new IOException();
        loop.callSoon(throwing(failure));

        loop.runUntilIdle();

        assertNull(loop.exceptionHandler());
        assertSame(failure, logs.take("A callback failed").getThrown());
    }

    @Test
    void whenTheHandlerFailsBothFailuresAreLogged(Logs logs) throws Exception {
        loop.setExceptionHandler((unused, report) -> {
            throw new IOException("second");
        });
        loop.callSoon(throwing(new IOException("first")));

        loop.runUntilIdle();

        assertEquals("first", logs.take("A callback failed").getThrown().getMessage());
        assertEquals("second", logs.take("The exception handler").getThrown().getMessage());
    }
}
