package io.asyncio.examples.tour;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.examples.Printed;
import io.asyncio.testing.VirtualLoop;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

final class TourTest {
    /** The step prints {@code expected}, and the tutorial shows the same. */
    private static void assertPrints(int step, String expected) throws Exception {
        assertEquals(expected, Printed.by(() -> Tour.run(step, VirtualLoop::new)));
        String tutorial = Files.readString(Path.of("../docs/tutorial.md"));
        expected.lines()
                .forEach(line -> assertTrue(tutorial.lines().anyMatch(line::equals), "not in the tutorial: " + line));
    }

    @Test
    void theClockTicksThriceAndItsCancelledAlarmStaysSilent() throws Exception {
        assertPrints(1, """
                tick 1
                tick 2
                tick 3
                stopped; the alarm was cancelled: true
                """);
    }

    @Test
    void theDoneCallbackRunsInThePassAfterTheHit() throws Exception {
        assertPrints(2, """
                miss
                hello
                hit
                hello
                done callback: 2
                hello
                runUntilComplete returned 2
                """);
    }

    @Test
    void aFutureAndATimerMakeASleep() throws Exception {
        assertPrints(3, """
                going to sleep
                awake
                """);
    }

    @Test
    void onlySuspendingCallsLetOthersRun() throws Exception {
        assertPrints(4, """
                calling a method held the other task up
                awaiting a future let the other task run
                Thread.sleep held the other task up
                sleep let the other task run
                toThread let the other task run
                """);
    }

    @Test
    void tasksInterleaveAndResultsKeepTheirOrder() throws Exception {
        assertPrints(5, """
                a1 b1 c1 d1 e1 a2 b2 c2 d2 e2 a3 b3 c3 d3 e3
                [25, 30, 15]
                called: 729
                done callback: 729
                """);
    }

    @Test
    void gatheredWaitsTakeTheirMaximum() throws Exception {
        assertPrints(6, """
                one after another: 0.6 s
                gathered: 0.3 s
                """);
    }

    @Test
    void failuresAreReportedAndCancellationsCleanUp() throws Exception {
        assertPrints(7, """
                Task 'backup' failed, and its exception was never retrieved: java.io.IOException: disk full
                cleaning up a
                cancelled: true
                cleaning up b
                timed out
                no longer waiting for the hotel
                the trip is off: [java.io.IOException: no seats]
                worker A takes job 1
                worker B takes job 2
                worker A takes job 3
                worker B takes job 4
                worker A is done
                worker B is done
                """);
    }

    @Test
    void theRawSocketServerEchoesEachClient() throws Exception {
        assertPrints(8, """
                echoed: hello
                echoed: again
                """);
    }
}
