package io.asyncio.testing;

import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.ErrorReport;
import io.asyncio.contract.Steps;
import io.asyncio.net.Transport;
import io.asyncio.process.Pipes;
import io.asyncio.process.Subprocess;
import io.asyncio.process.SubprocessOptions;
import io.asyncio.process.Subprocesses;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.Logs;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What would otherwise go unnoticed is reported. */
final class UntoldTest extends OnAnyLoop {
    private static final class FullDisk extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            throw new IOException("No space left on device");
        }
    }

    @Test
    @Tag("E6")
    void aFailedWriteToAPipeIsReportedUnlessItWasAskedAbout(Logs logs) throws Exception {
        run(() -> {
            try (StreamWriter asked = Pipes.openWriter(new FullDisk())) {
                asked.write(bytes("results"));
                assertFails(IOException.class, "No space", asked::flush);
            }
        });
        assertFalse(logs.has("A write to"));
        run(() -> {
            try (StreamWriter unasked = Pipes.openWriter(new FullDisk())) {
                unasked.write(bytes("results"));
                unasked.drain();
            }
        });
        assertEquals(
                "No space left on device",
                logs.take("A write to the pipe").getThrown().getMessage());
    }

    @Test
    @Tag("E6")
    void aUnixHandlerThatIsCancelledWithABacklogIsReported() throws Exception {
        run(() -> {
            var reports = Steps.catchReports();
            Path path = Path.of("some.sock");
            Streams.startUnixServer(
                    (reader, writer) -> {
                        writer.write(new byte[1 << 20]);
                        currentTask().cancel();
                        writer.drain();
                    },
                    path);
            try (StreamPair client = Streams.openUnixConnection(path)) {
                sleep(Duration.ofSeconds(1));
                assertTrue(reports.get(0).message().contains("its handler was cancelled"), reports.toString());
            }
        });
    }

    @Test
    @Tag("M12")
    void aWriterThatIsDroppedWhileOpenIsReportedAndOneThatIsClosedOrHeldIsNot() throws Exception {
        run(() -> {
            var reports = Steps.catchReports();
            Streams.startServer((reader, writer) -> reader.readAll(), "127.0.0.1", 7);
            Streams.openConnection("127.0.0.1", 7).close();
            try (StreamPair held = Streams.openConnection("127.0.0.1", 7)) {
                Transport dropped =
                        Streams.openConnection("127.0.0.1", 7).writer().transport();
                sleep(Duration.ZERO);
                System.gc();
                until(() -> !reports.isEmpty());
                // Its report queues behind any other from the first collection.
                Transport marker =
                        Streams.openConnection("127.0.0.1", 7).writer().transport();
                sleep(Duration.ZERO);
                System.gc();
                until(() -> reports.size() > 1);
                assertEquals(
                        List.of(dropped, marker),
                        reports.stream().map(ErrorReport::transport).toList());
                assertTrue(reports.get(0).message().contains("dropped while open"));
            }
        });
    }

    @Test
    @Tag("E6")
    @Needs(POSIX)
    void aWriteToAChildThatHasGoneIsToldOrReported(Logs logs) throws Exception {
        run(() -> {
            for (boolean asks : new boolean[] {true, false}) {
                Subprocess child = Subprocesses.createSubprocessExec(List.of("true"), SubprocessOptions.PIPES);
                child.stdin().waitClosed();
                child.stdin().write(bytes("late"));
                if (asks) {
                    assertThrows(IOException.class, child.stdin()::waitClosed);
                }
            }
        });
        assertEquals(1, logs.takeAll("A write to the stdin").size());
    }
}
