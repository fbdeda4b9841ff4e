package io.asyncio.contract;

import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.exceptionsOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ErrorReport;
import java.io.FileNotFoundException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exception from a protocol is reported once and ends that connection. */
public interface CallbackFailureContract extends Contract {
    @ParameterizedTest
    @ValueSource(strings = {"made", "data", "eof", "pause", "resume"})
    default void aCallbackThatThrowsIsReportedAndEndsItsConnection(String callback) throws Exception {
        // An IOException, which must not be mistaken for the connection's own.
        Exception failure = new FileNotFoundException("the user's own");
        Recorder failing = new Recorder().on(callback, () -> {
            throw failure;
        });
        run(() -> {
            List<ErrorReport> reports = catchReports();
            playPair(failing, new Recorder(), (near, far) -> {
                switch (callback) {
                    case "data" -> far.write("x");
                    case "eof" -> far.transport.close();
                    case "pause", "resume" -> {
                        flood(near, far);
                        far.transport.resumeReading();
                    }
                    default -> {}
                }
                assertSame(failure, near.awaitLoss());
                far.awaitLoss();
                assertEquals(
                        List.of(callback, "lost"), near.events.subList(near.events.size() - 2, near.events.size()));
            });
            assertEquals(List.of(failure), exceptionsOf(reports));
            assertSame(failing, reports.get(0).protocol());
            assertSame(failing.transport, reports.get(0).transport());
        });
    }

    @Test
    default void aCallbackThatThrowsDropsTheBacklog() throws Exception {
        withPair((near, far) -> {
            catchReports();
            near.on("data", () -> {
                throw new IllegalStateException("broken");
            });
            byte[] sent = flood(near, far);
            far.write("x");
            near.awaitLoss();
            far.transport.resumeReading();
            far.awaitLoss();
            assertTrue(far.size() < sent.length);
        });
    }

    @Test
    default void connectionLostThatThrowsIsReportedAndTheSocketStillCloses() throws Exception {
        withPair((near, far) -> {
            List<ErrorReport> reports = catchReports();
            Exception failure = new IllegalStateException("broken");
            near.on("lost", () -> {
                throw failure;
            });
            near.transport.close();
            assertNull(far.awaitLoss());
            near.awaitLoss();
            assertEquals(List.of(failure), exceptionsOf(reports));
        });
    }
}
