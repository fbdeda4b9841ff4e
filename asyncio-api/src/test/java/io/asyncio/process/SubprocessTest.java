package io.asyncio.process;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.contract.Steps.bytes;
import static io.asyncio.contract.Steps.text;
import static io.asyncio.contract.Steps.until;
import static io.asyncio.process.SubprocessOptions.DEFAULT;
import static io.asyncio.process.SubprocessOptions.PIPES;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.createSubprocessShell;
import static io.asyncio.support.Facility.POSIX;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Needs(POSIX)
public class SubprocessTest extends OnAnyLoop {
    private static final int MEGABYTE = 1 << 20;

    @TempDir
    protected Path directory;

    private Subprocess shell(String script) throws IOException {
        return createSubprocessShell(script, PIPES.withDirectory(directory));
    }

    /** A command that waits until {@link #open} is called, and for half a minute at most. */
    static String gate(String name) {
        return "i=0; while [ ! -e " + name + " ] && [ $((i += 1)) -lt 3000 ]; do sleep 0.01; done";
    }

    private static int buffered(StreamReader reader) {
        try {
            return reader.asInputStream().available();
        } catch (IOException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Until more than a pipeful waits in its stdout's reader, and nothing new comes. */
    private static void untilHeldBack(Subprocess child) throws TimeoutException {
        until(() -> buffered(child.stdout()) > 64 * 1024);
        for (int seen = -1; seen != buffered(child.stdout()); hearFromAnotherThread()) {
            seen = buffered(child.stdout());
        }
    }

    private void open(String gate) throws IOException {
        Files.createFile(directory.resolve(gate));
    }

    @Test
    @Tag("P1")
    void theReturnCodeIsNullUntilTheExitAndThenTellsOfTheSignal() throws Exception {
        run(() -> {
            Subprocess terminated = createSubprocessExec("sleep", "60");
            Subprocess killed = createSubprocessExec("sleep", "60");
            assertNull(terminated.returnCode());
            terminated.terminate();
            killed.kill();
            assertEquals(128 + 15, terminated.await());
            assertEquals(128 + 9, killed.await());
            assertEquals(128 + 9, killed.returnCode());
            assertEquals(3, createSubprocessShell("exit 3").await());
        });
    }

    @Test
    @Tag("P1")
    void signallingAChildThatHasExitedIsHarmless() throws Exception {
        run(() -> {
            try (Subprocess child = createSubprocessExec("true")) {
                child.await();
                child.terminate();
                child.kill();
                child.sendSignal("HUP").await();
                assertEquals(0, child.returnCode());
            }
        });
    }

    @Test
    @Tag("P1")
    void outputWrittenAfterTerminateIsReadable() throws Exception {
        run(() -> {
            Subprocess child = shell("trap 'echo goodbye; exit 7' TERM; echo ready; " + gate("never"));
            child.stdout().readLine();
            child.terminate();
            assertEquals(7, child.await());
            assertEquals("goodbye\n", text(child.stdout().readAll()));
        });
    }

    @Test
    void anySignalCanBeSent() throws Exception {
        run(() -> {
            Subprocess child = shell("trap 'echo usr1; exit' USR1; echo $$; " + gate("never"));
            assertEquals(child.pid() + "\n", text(child.stdout().readLine()));
            assertFails(IllegalArgumentException.class, "no signal '0; echo'", () -> child.sendSignal("0; echo"));
            child.sendSignal("SIGUSR1").await();
            assertEquals("usr1\n", text(child.communicate().stdout()));
        });
    }

    @Test
    void signalsArriveInOrderThoughNobodyWaitsBetweenThem() throws Exception {
        run(() -> {
            Subprocess child = shell("echo ready; cat");
            child.stdout().readLine();
            List<Future<?>> sent = new ArrayList<>();
            List<Future<?>> done = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                Future<?> signal = child.sendSignal(i % 2 == 0 ? "STOP" : "CONT");
                signal.addDoneCallback(done::add);
                sent.add(signal);
            }

            waitAll(sent);

            assertEquals(sent, done);
            assertEquals(0, child.communicate().returnCode());
        });
    }

    @Test
    @Tag("P3")
    void aProgramThatCannotRunFailsTheCall() throws Exception {
        String missing = directory.resolve("missing").toString();
        String plain = Files.createFile(directory.resolve("plain")).toString();
        run(() -> {
            assertFails(IOException.class, missing, () -> createSubprocessExec(List.of(missing), PIPES));
            assertFails(IOException.class, plain, () -> createSubprocessExec(plain));
            assertFails(IllegalArgumentException.class, "empty", () -> createSubprocessExec(List.of(), PIPES));
            assertEquals(127, shell("./missing").communicate().returnCode());
        });
    }

    @Test
    @Tag("P3")
    void anEnvironmentReplacesAndAVariableAdds() throws Exception {
        run(() -> {
            SubprocessOptions replaced = PIPES.withEnvironment(Map.of("A", "1"));
            assertEquals(
                    "A=1\n",
                    text(createSubprocessExec(List.of("env"), replaced)
                            .communicate()
                            .stdout()));
            assertEquals(
                    "2 " + System.getenv("PATH") + "\n",
                    text(createSubprocessShell("echo \"$B $PATH\"", PIPES.withVariable("B", "2"))
                            .communicate()
                            .stdout()));
        });
    }

    @Test
    void execArgumentsMeetNoShell() throws Exception {
        run(() -> {
            List<String> command = List.of("printf", "[%s]", "$HOME", "a; b", "*", "`x`", "", "'\"");
            assertEquals(
                    "[$HOME][a; b][*][`x`][]['\"]",
                    text(createSubprocessExec(command, PIPES).communicate().stdout()));
        });
    }

    @Test
    void streamsCanLeadToFilesToNothingAndToEachOther() throws Exception {
        Path in = Files.writeString(directory.resolve("in"), "in\n");
        Path out = Files.writeString(directory.resolve("out"), "old\n");
        run(() -> {
            SubprocessOptions files = DEFAULT.withStdin(Stdio.from(in)).withStdout(Stdio.to(out));
            createSubprocessShell("cat; echo merged >&2", files.withStderr(Stdio.STDOUT))
                    .await();
            SubprocessOptions quiet = DEFAULT.withStdin(Stdio.DEVNULL).withStderr(Stdio.DEVNULL);
            createSubprocessShell("cat; echo more; echo no >&2", quiet.withStdout(Stdio.appendTo(out)))
                    .await();
        });
        assertEquals("in\nmerged\nmore\n", Files.readString(out));
        assertFails(IllegalArgumentException.class, "stdin cannot be", () -> DEFAULT.withStdin(Stdio.to(out)));
        assertFails(IllegalArgumentException.class, "stdout cannot be", () -> DEFAULT.withStdout(Stdio.STDOUT));
        assertFails(IllegalArgumentException.class, "stderr cannot be", () -> DEFAULT.withStderr(Stdio.from(in)));
    }

    @Test
    void theStreamLimitBoundsALine() throws Exception {
        run(() -> {
            Subprocess child = createSubprocessShell("echo 12345; echo 1234", PIPES.withStreamLimit(4));
            assertThrows(LimitOverrunException.class, child.stdout()::readLine);
            assertEquals("1234\n", text(child.stdout().readLine()));
        });
    }

    @Test
    @Tag("P4")
    void communicateWritesAndReadsTogether() throws Exception {
        run(() -> {
            byte[] input = noise(3 * MEGABYTE);
            SubprocessResult result = shell("tee copy; cat copy >&2; exit 5").communicate(input);
            assertArrayEquals(input, result.stdout());
            assertArrayEquals(input, result.stderr());
            assertEquals(5, result.returnCode());
        });
    }

    @Test
    @Tag("P4")
    void communicateClosesStdinAndGivesNullForWhatIsNoPipe() throws Exception {
        run(() -> {
            Subprocess child = createSubprocessExec(List.of("cat"), PIPES.withStderr(Stdio.INHERIT));
            SubprocessResult result = child.communicate();
            assertEquals("", text(result.stdout()));
            assertNull(result.stderr());
            assertFails(IllegalStateException.class, "withStderr(Stdio.PIPE)", child::stderr);
            Subprocess deaf = createSubprocessExec("true");
            assertFails(IllegalStateException.class, "withStdin(Stdio.PIPE)", () -> deaf.communicate(bytes("x")));
        });
    }

    @Test
    @Tag("P4")
    void communicateIgnoresABrokenStdin() throws Exception {
        run(() -> {
            for (int i = 0; i < 10; i++) {
                Subprocess child = shell("echo no");
                assertEquals("no\n", text(child.communicate(new byte[MEGABYTE]).stdout()));
                assertEquals(0, child.stdin().transport().writeBufferSize());
            }
        });
    }

    @Test
    void communicateRefusesEndlessOutput() throws Exception {
        run(() -> {
            try (Subprocess child = shell("exec yes >&2")) {
                assertFails(LimitOverrunException.class, "The stderr of", () -> child.communicate(new byte[0], 1000));
                assertEquals("y\n", text(child.stderr().readLine()));
            }
        });
    }

    @Test
    @Tag("P5")
    void writeEofClosesStdinAfterWhatIsQueuedAndLaterWritesAreDropped() throws Exception {
        run(() -> {
            Subprocess child = shell("cat");
            child.stdin().write(bytes("before"));
            child.stdin().writeEof();
            assertTrue(child.stdin().isClosing());
            child.stdin().write(bytes("after"));
            assertEquals(0, child.await());
            child.stdin().waitClosed();
            assertEquals("before", text(child.stdout().readAll()));
        });
    }

    @Test
    @Tag("P5")
    void drainWaitsForTheChildAndFailsWhenItExits() throws Exception {
        run(() -> {
            Subprocess child = shell(gate("go"));
            child.stdin().write(new byte[MEGABYTE]);
            Task<Void> draining = createTask(child.stdin()::drain);
            hearFromAnotherThread();
            assertFalse(draining.isDone());
            open("go");
            assertThrows(IOException.class, draining::await);
            child.stdin().write(bytes("more"));
            assertThrows(IOException.class, child.stdin()::drain);
        });
    }

    @Test
    @Tag("P5")
    void aWriteAtAnyTimeAfterTheExitFailsItsDrain() throws Exception {
        run(() -> {
            for (int passes = 0; passes < 6; passes++) {
                for (int size : new int[] {5, 20_000}) {
                    Subprocess child = shell("exit");
                    child.await();
                    for (int pass = 0; pass < passes; pass++) {
                        sleep(ZERO);
                    }
                    child.stdin().write(new byte[size]);
                    assertThrows(IOException.class, child.stdin()::drain, size + " bytes after " + passes + " passes");
                }
            }
        });
    }

    @Test
    void aFileThatTheChildDoesNotTakeFailsItsSendAndIsNotReportedToo() throws Exception {
        Path file = Files.write(directory.resolve("file"), new byte[2 * MEGABYTE]);
        run(() -> {
            try (FileChannel source = FileChannel.open(file)) {
                Subprocess child = shell("head -c 100 > /dev/null");
                Future<Long> sending =
                        Asyncio.getRunningLoop().sendFile(child.stdin().transport(), source);
                assertThrows(IOException.class, sending::await);
                child.await();
            }
        });
    }

    @Test
    void inputThatTheChildReadBeforeItExitedCountsAsSent() throws Exception {
        run(() -> {
            for (int round = 0; round < 10; round++) {
                Subprocess child = shell("read line");
                child.stdin().write(bytes("line\n"));
                assertEquals(0, child.await());
                child.stdin().waitClosed();
            }
        });
    }

    @Test
    @Tag("E6")
    void communicateThrowsIfItsInputWasDroppedOrItsOutputCut() throws Exception {
        run(() -> {
            Subprocess counter = shell("wc -c");
            counter.stdin().write(new byte[16 * MEGABYTE]);
            counter.stdin().transport().abort();
            assertFails(IOException.class, "discarded", counter::communicate);

            Subprocess talker = shell("echo half; " + gate("never"));
            talker.stdout().readExactly(1);
            talker.close();
            assertFails(IOException.class, "aborted", talker::communicate);
        });
    }

    @Test
    void unreadOutputHoldsTheChildBack() throws Exception {
        run(() -> {
            Subprocess child = shell("head -c " + 4 * MEGABYTE + " /dev/zero");
            child.stdout().readExactly(1);
            untilHeldBack(child);
            assertNull(child.returnCode());
            int held = child.stdout().read(4 * MEGABYTE).length;
            assertTrue(held < MEGABYTE / 2, held + " bytes were buffered");
            assertEquals(4 * MEGABYTE - 1 - held, child.stdout().readAll().length);
        });
    }

    @Test
    @Tag("P6")
    void aWaitEndsAtTheExitThoughOutputIsUnread() throws Exception {
        run(() -> {
            Subprocess child = shell("exec yes");
            Task<Integer> waiting = createTask(child::await);
            child.stdout().readExactly(1);
            untilHeldBack(child);
            child.kill();
            assertEquals(128 + 9, waiting.await());
            assertEquals("\ny\n", text(child.stdout().readAll()).substring(0, 3));
        });
    }

    @Test
    @Tag("P6")
    void aWaitEndsAtTheExitThoughAGrandchildStillWrites() throws Exception {
        run(() -> {
            Subprocess child = shell("(" + gate("a") + "; echo 1; " + gate("b") + "; echo 2; echo 3 >&2) &");
            assertEquals(0, child.await());
            open("a");
            assertEquals("1\n", text(child.stdout().readLine()));
            open("b");
            SubprocessResult rest = child.communicate();
            assertEquals("2\n3\n", text(rest.stdout()) + text(rest.stderr()));
        });
    }

    @Test
    void closingFreesTheThreadsThoughAGrandchildHoldsThePipes() throws Exception {
        run(() -> {
            try (Subprocess child = shell("sleep 60 & echo $!")) {
                long pid = Long.parseLong(text(child.stdout().readLine()).strip());
                ProcessHandle grandchild = ProcessHandle.of(pid).orElseThrow();
                try {
                    child.close();
                    untilThreadsEnd("asyncio-pipe");
                } finally {
                    grandchild.destroy();
                }
            }
        });
    }

    @Test
    void aChildCanOpenItsStreamsByName() throws Exception {
        run(() -> {
            SubprocessResult result =
                    shell("sleep 0.05; cat /dev/stdin > /dev/stderr").communicate(bytes("in"));
            assertEquals("in", text(result.stderr()));
        });
    }

    @Test
    @Tag("P7")
    void aCancelledCommunicateLosesNothing() throws Exception {
        run(() -> {
            Subprocess child = shell("echo early; exec >&-; echo first >&2; touch said; " + gate("go") + "; cat >&2");
            byte[] input = bytes("x".repeat(MEGABYTE));
            Task<SubprocessResult> first = createTask(() -> child.communicate(input));
            until(() -> Files.exists(directory.resolve("said"))
                    && buffered(child.stdout()) > 0
                    && buffered(child.stderr()) > 0);
            first.cancel();
            waitAll(List.of(first));
            assertTrue(first.isCancelled());
            assertNull(child.returnCode());
            assertFails(IllegalStateException.class, "earlier communicate", () -> child.communicate(input));
            open("go");
            SubprocessResult result = child.communicate();
            assertEquals("early\n", text(result.stdout()));
            assertArrayEquals(bytes("first\n" + text(input)), result.stderr());
        });
    }

    @Test
    @Tag("P7")
    void aTimeoutFiresThoughTheChildKeepsTalkingAndCloseKillsIt() throws Exception {
        run(() -> {
            Subprocess child = shell("exec yes");
            try (child) {
                assertThrows(
                        TimeoutException.class,
                        () -> withTimeout(ofMillis(50), () -> {
                            while (child.stdout().read(MEGABYTE) != null) {
                                assertNull(child.returnCode());
                            }
                        }));
            }
            assertEquals(128 + 9, child.await());
        });
    }

    @Test
    void aCancelledStartLeavesNoChild() throws Exception {
        run(() -> {
            for (int passes = 0; passes < 9; passes++) {
                Task<Subprocess> starting = createTask(() -> createSubprocessExec(List.of("sleep", "60"), PIPES));
                for (int pass = 0; pass < passes; pass++) {
                    sleep(ZERO);
                }
                if (!starting.cancel()) {
                    starting.result().close();
                }
                waitAll(List.of(starting));
            }
            untilThreadsEnd("asyncio-subprocess");
            until(() -> ProcessHandle.current().children().findAny().isEmpty());
        });
    }

    @Test
    void aChildThatFillsItsPipesCanBeAwaitedInShortTurns() throws Exception {
        run(() -> {
            try (Subprocess child = shell("head -c 3000000 /dev/zero; exit 7")) {
                while (child.returnCode() == null) {
                    try {
                        Asyncio.withTimeout(Duration.ofMillis(100), child::await);
                    } catch (TimeoutException stillRunning) {
                        // A program would show its progress here.
                    }
                }
                assertEquals(7, child.await());
                assertEquals(3_000_000, child.stdout().readAll().length);
            }
        });
    }

    @Test
    void aChildThatFillsItsPipesCanBeAwaitedBeforeTheyAreRead() throws Exception {
        run(() -> {
            try (Subprocess child = shell("head -c 3000000 /dev/zero; exit 7")) {
                // Leaves the reader too full to resume, and less full than it was when it paused.
                int full = child.stdout().peek(128 * 1024 + 1).length;
                int taken = child.stdout().readExactly(buffered(child.stdout()) - full + 2).length;
                assertEquals(7, child.await());
                assertEquals(3_000_000 - taken, child.stdout().readAll().length);
            }
        });
    }
}
