package io.asyncio.streams;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.catchReports;
import static io.asyncio.contract.Steps.settle;
import static io.asyncio.contract.Steps.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.contract.Recorder;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A writer and its protocol, put together by hand. */
class StreamWriterTest {
    private final Transport transport = mock(Transport.class);
    private final StreamReaderProtocol protocol = new StreamReaderProtocol(new StreamReader());

    private StreamWriter assemble() {
        protocol.connectionMade(transport);
        return new StreamWriter(transport, protocol);
    }

    private void serve(ClientHandler handler) {
        new StreamReaderProtocol(new StreamReader(), handler).connectionMade(transport);
        settle();
    }

    @Test
    void aStreamCanBeAssembledOnAConnection() throws Exception {
        Virtual.run(() -> {
            Streams.startServer((reader, writer) -> writer.write(reader.readAll()), "127.0.0.1", 7);
            StreamReader reader = new StreamReader();
            var connection =
                    await(getRunningLoop().createConnection(() -> new StreamReaderProtocol(reader), "127.0.0.1", 7));
            try (StreamWriter writer = new StreamWriter(connection.transport(), connection.protocol())) {
                writer.writeLines(List.of(bytes("by "), bytes("hand")));
                writer.writeEof();
                assertEquals("by hand", text(reader.readAll()));
            }
        });
    }

    @Test
    @Tag("M8")
    void drainWaitsFromThePauseToTheResume() throws Exception {
        Virtual.run(() -> {
            StreamWriter writer = assemble();
            protocol.pauseWriting();
            List<Task<Void>> drains = List.of(createTask(writer::drain), createTask(writer::drain));
            settle();
            assertTrue(drains.stream().noneMatch(Task::isDone));
            protocol.resumeWriting();
            await(gather(drains));
        });
    }

    @Test
    @Tag("M9")
    void aFailureThatIsNoIoExceptionReachesDrainAsItsCause() throws Exception {
        Virtual.run(() -> {
            StreamWriter writer = assemble();
            Exception failure = new Exception("checked");
            protocol.connectionLost(failure);
            assertSame(failure, assertThrows(IOException.class, writer::drain).getCause());
            assertSame(
                    failure, assertThrows(IOException.class, writer::waitClosed).getCause());
        });
    }

    @Test
    @Tag("M10")
    void drainLetsTheLoopTurnOnceAMiB() throws Exception {
        Virtual.run(() -> {
            StreamWriter writer = assemble();
            boolean[] turned = {false};
            getRunningLoop().callSoon(() -> turned[0] = true);
            writer.write(new byte[(1 << 20) - 1]);
            writer.drain();
            assertFalse(turned[0]);
            writer.write(new byte[1]);
            writer.drain();
            assertTrue(turned[0]);
        });
    }

    @Test
    @Tag("M10")
    void drainDoesNotYieldForWhatEarlierIterationsWrote() throws Exception {
        Virtual.run(() -> {
            StreamWriter writer = assemble();
            for (int i = 0; i < 4; i++) {
                boolean[] turned = {false};
                getRunningLoop().callSoon(() -> turned[0] = true);
                writer.write(new byte[(1 << 20) - 1]);
                writer.drain();
                assertFalse(turned[0]);
                Asyncio.sleep(Duration.ZERO);
            }
        });
    }

    @Test
    void aCancelledFlushPutsTheMarksBackAndLeavesDrainFree() throws Exception {
        Virtual.run(() -> {
            await(getRunningLoop().createServer(() -> new Recorder().paused(), "127.0.0.1", 9));
            StreamWriter writer = Streams.openConnection("127.0.0.1", 9).writer();
            writer.write(new byte[64 * 1024 + 10]);
            assertThrows(TimeoutException.class, () -> withTimeout(Duration.ofSeconds(1), writer::flush));
            assertEquals(WriteBufferLimits.DEFAULT, writer.transport().writeBufferLimits());
            assertEquals(10, writer.transport().writeBufferSize());
            try {
                withTimeout(Duration.ofSeconds(1), writer::drain);
            } finally {
                writer.transport().abort();
            }
        });
    }

    @Test
    @SuppressWarnings("ReferenceEquality")
    void closeMayComeFromAnotherThread() throws Exception {
        Virtual.run(() -> {
            StreamWriter writer = assemble();
            boolean[] onLoop = {false};
            var loop = getRunningLoop();
            doAnswer(call -> onLoop[0] = getRunningLoop() == loop)
                    .when(transport)
                    .close();
            toThread(writer::close);
            assertTrue(onLoop[0]);
        });
    }

    @Test
    @Tag("S8")
    void onlyAHandlerThatReturnsAfterKeepOpenLeavesItsTransportOpen() throws Exception {
        Virtual.run(() -> {
            serve((reader, writer) -> writer.keepOpen());
            verify(transport, never()).close();
            serve((reader, writer) -> {});
            verify(transport).close();
            serve((reader, writer) -> {
                writer.keepOpen();
                currentTask().cancel();
                reader.read(1);
            });
            verify(transport, times(2)).close();
        });
    }

    @Test
    @Tag("S7")
    void anotherConnectionsFailureIsReportedAndAHandlersOwnIsNot() throws Exception {
        Virtual.run(() -> {
            var reports = catchReports();
            StreamWriter other = assemble();
            protocol.connectionLost(null);
            serve((reader, writer) -> other.drain());
            assertEquals(1, reports.size());

            var own = new StreamReaderProtocol(
                    new StreamReader(), (reader, writer) -> withTaskGroup(group -> group.createTask(writer::drain)));
            own.connectionMade(transport);
            own.connectionLost(null);
            settle();
            assertEquals(1, reports.size());
        });
    }
}
