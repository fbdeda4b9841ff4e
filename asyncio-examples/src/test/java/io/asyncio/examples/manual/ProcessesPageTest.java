package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.subprocessShell;
import static io.asyncio.support.Facility.POSIX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.examples.Printed;
import io.asyncio.process.Pipes;
import io.asyncio.process.Subprocess;
import io.asyncio.process.SubprocessOptions;
import io.asyncio.process.SubprocessProtocol;
import io.asyncio.process.SubprocessResult;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.sync.AsyncEvent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of the manual's page on processes. */
final class ProcessesPageTest {
    static String sorted(String lines) throws Exception {
        try (Subprocess sort = createSubprocessExec(List.of("sort"), SubprocessOptions.PIPES)) {
            SubprocessResult result = withTimeout(ofSeconds(30), () -> sort.communicate(lines.getBytes(UTF_8)));
            if (result.returnCode() != 0) {
                throw new IOException("sort failed: " + new String(result.stderr(), UTF_8));
            }
            return new String(result.stdout(), UTF_8);
        }
    }

    static final class ByteCounter implements SubprocessProtocol {
        final Future<Long> total = getRunningLoop().createFuture();
        private long count;

        @Override
        public void pipeDataReceived(int fd, byte[] data) {
            count += data.length;
        }

        @Override
        public void connectionLost(Throwable cause) {
            total.trySetResult(count);
        }
    }

    static long outputSize(String script) throws Exception {
        ByteCounter counter = await(subprocessShell(ByteCounter::new, script)).protocol();
        return await(counter.total);
    }

    static void numberLines() throws IOException {
        StreamReader in = Pipes.standardInput();
        StreamWriter out = Pipes.standardOutput();
        int number = 0;
        for (byte[] line; (line = in.readLine()) != null; ) {
            out.write(++number + " ");
            out.write(line);
            out.drain();
        }
    }

    static final class Daemon {
        public static void main(String[] arguments) throws Exception {
            Asyncio.run(() -> {
                AsyncEvent stop = new AsyncEvent();
                getRunningLoop().addSignalHandler("SIGUSR1", () -> System.out.println("still here"));
                getRunningLoop().addSignalHandler("SIGTERM", stop::set);
                System.out.println("running");
                stop.await();
                System.out.println("finishing the work in hand");
            });
        }
    }

    @Test
    @Needs(POSIX)
    void aChildSortsLines() throws Exception {
        assertEquals("a\nb\n", Asyncio.run(() -> sorted("b\na\n")));
    }

    @Test
    @Needs(POSIX)
    void aProtocolCountsOutput() throws Exception {
        assertEquals(5L, Asyncio.run(() -> outputSize("printf abc; printf de >&2")));
    }

    @Test
    void aFilterNumbersLines() throws Exception {
        InputStream original = System.in;
        System.setIn(new ByteArrayInputStream("a\nb\n".getBytes(UTF_8)));
        try {
            assertEquals("1 a\n2 b\n", Printed.by(() -> Asyncio.run(ProcessesPageTest::numberLines)));
        } finally {
            System.setIn(original);
        }
    }

    @Test
    @Needs(POSIX)
    void aDaemonEndsInItsOwnWayOnSigterm() throws Exception {
        try (ChildJvm daemon = ChildJvm.start(List.of(), Daemon.class)) {
            daemon.awaitOutput("running");
            daemon.process().destroy();
            assertEquals(0, daemon.awaitExit());
            assertTrue(daemon.output().contains("finishing the work in hand"));
        }
    }
}
