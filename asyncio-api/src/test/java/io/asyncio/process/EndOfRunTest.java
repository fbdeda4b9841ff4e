package io.asyncio.process;

import static io.asyncio.process.SubprocessOptions.DEFAULT;
import static io.asyncio.process.SubprocessOptions.PIPES;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.createSubprocessShell;
import static io.asyncio.support.Facility.POSIX;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import io.asyncio.testing.VirtualLoop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Needs(POSIX)
final class EndOfRunTest extends OnAnyLoop {
    private final List<Subprocess> started = new ArrayList<>();

    @Test
    @Tag("P7")
    void aChildWhoseOutputIsNoPipeGetsItsInputAndOutlivesTheRun(@TempDir Path directory) throws Exception {
        byte[] input = noise(1 << 20);
        run(() -> {
            SubprocessOptions options = DEFAULT.withStdin(Stdio.PIPE).withDirectory(directory);
            started.add(createSubprocessShell("cat > copy; " + SubprocessTest.gate("go"), options));
            started.get(0).stdin().write(input);
        });
        ProcessHandle child = ProcessHandle.of(started.get(0).pid()).orElseThrow();
        assertTrue(child.isAlive());
        Files.createFile(directory.resolve("go"));
        child.onExit().get(60, SECONDS);
        assertArrayEquals(input, Files.readAllBytes(directory.resolve("copy")));
    }

    @Test
    @Tag("P7")
    void aChildWhoseOutputIsAPipeIsKilled() throws Exception {
        run(() -> {
            started.add(createSubprocessExec(List.of("sleep", "60"), PIPES));
            started.get(0).stdin().write(new byte[1 << 20]);
        });
        assertEquals(128 + 9, started.get(0).returnCode());
    }

    @Test
    void closingTheLoopAbruptlyKillsItToo() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            started.add(loop.runUntilComplete(() -> createSubprocessExec(List.of("sleep", "60"), PIPES)));
        }
        await().until(() -> ProcessHandle.of(started.get(0).pid()).isEmpty());
    }

    @Test
    void aChildThatIsStillStartingWhenTheLoopClosesIsKilled() throws Exception {
        for (int passes = 0; passes < 7; passes++) {
            try (VirtualLoop loop = new VirtualLoop()) {
                int toWait = passes;
                loop.runUntilComplete(() -> {
                    Subprocesses.subprocessExec(() -> new SubprocessProtocol() {}, List.of("sleep", "60"));
                    for (int pass = 0; pass < toWait; pass++) {
                        Asyncio.sleep(Duration.ZERO);
                    }
                });
            }
        }
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("asyncio-subprocess")));
        await().until(() -> ProcessHandle.current().children().findAny().isEmpty());
    }
}
