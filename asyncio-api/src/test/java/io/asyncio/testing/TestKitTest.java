package io.asyncio.testing;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class TestKitTest {
    @Test
    void anAssertionThatFailsInAHandlerFailsTheRunAheadOfWhatItCauses() {
        AssertionError failure = assertFails(
                AssertionError.class,
                () -> VirtualLoop.run(NetworkOptions.DEFAULT.withSeed(7), () -> {
                    Streams.startServer((reader, writer) -> fail("in the handler"), "host", 1);
                    Streams.openConnection("host", 1).reader().readAll();
                }),
                "in the handler",
                "seed=7");

        assertEquals("in the handler", failure.getCause().getMessage());
        assertInstanceOf(IOException.class, failure.getSuppressed()[0]);
    }

    @Test
    void soDoesATaskThatNobodyAwaitedOrThatFailsAsTheRunEnds() {
        assertFails(
                AssertionError.class,
                () -> VirtualLoop.run(() -> {
                    createTask(Checks.throwing(new IOException("forgotten")));
                    createTask(() -> {
                        try {
                            Checks.hang();
                        } finally {
                            fail("at the end");
                        }
                    });
                    sleep(ZERO);
                }),
                "forgotten",
                "at the end");
    }

    @Test
    void withNoReportItGivesTheResultOrTheFailure() throws Exception {
        assertEquals(1, VirtualLoop.run(() -> 1));
        assertThrows(IOException.class, () -> VirtualLoop.run(Checks.throwing(new IOException())));
    }

    @AsyncTest
    void anAsyncTestIsTheMainTaskOfAVirtualLoopWhoseReportsAreCollected(org.junit.jupiter.api.TestInfo injected) {
        sleep(Duration.ofDays(1));

        assertInstanceOf(VirtualLoop.class, getRunningLoop());
        assertNotNull(getRunningLoop().exceptionHandler());
        assertEquals("main", Asyncio.currentTask().name(), injected.getDisplayName());
    }
}
