package io.asyncio.process;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.process.SubprocessOptions.DEFAULT;
import static io.asyncio.process.SubprocessOptions.PIPES;
import static io.asyncio.process.Subprocesses.createSubprocessExec;
import static io.asyncio.process.Subprocesses.createSubprocessShell;
import static io.asyncio.support.Facility.LINUX;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.support.Needs;
import io.asyncio.support.OnAnyLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On Linux the loop serves a child's pipes itself. */
@Needs(LINUX)
final class SelectablePipesTest extends OnAnyLoop {
    private static final int MEGABYTE = 1 << 20;

    @TempDir
    Path directory;

    private static long pipeThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("asyncio-pipe"))
                .count();
    }

    private static void assertEchoes(String word) throws Exception {
        try (Subprocess child = createSubprocessShell("cat; printf 'not %s' " + word + " >&2", PIPES)) {
            assertEquals(0, pipeThreads());
            SubprocessResult result = child.communicate(bytes(word));
            assertEquals(word + ", not " + word, text(result.stdout()) + ", " + text(result.stderr()));
        }
    }

    /** Opens, switches and closes pipes, none of which may ever be given a byte. */
    private static void churn(AtomicBoolean over) throws IOException {
        ArrayDeque<Pipe> open = new ArrayDeque<>();
        for (int turn = 0; !over.get() || !open.isEmpty(); turn++) {
            if (!over.get()) {
                open.add(Pipe.open());
            }
            for (int i = 0; i < 200 && !open.isEmpty(); i++) {
                open.getFirst().sink().configureBlocking(i % 2 == 0);
                open.getFirst().source().configureBlocking(i % 2 == 0);
            }
            if (over.get() ? !open.isEmpty() : open.size() > turn % 40) {
                Pipe oldest = open.remove();
                assertEquals(0, oldest.source().read(ByteBuffer.allocate(1)));
                oldest.source().close();
                oldest.sink().close();
            }
        }
    }

    @Test
    void eachChildGetsItsOwnPipesAndNoThreadForThemWhileOtherPipesComeAndGo() throws Exception {
        run(() -> {
            AtomicBoolean over = new AtomicBoolean();
            Task<Void> churning = createTask(() -> toThread(() -> churn(over)));
            try {
                withTaskGroup(group -> {
                    for (int i = 0; i < 60; i++) {
                        String word = "child" + i;
                        group.createTask(() -> assertEchoes(word));
                    }
                });
            } finally {
                over.set(true);
                churning.await();
            }
        });
    }

    @Test
    void inputThatWasWrittenBeforeTheExitReachesAGrandchild() throws Exception {
        run(() -> {
            String script = "exec 3<&0; (" + SubprocessTest.gate("go") + "; wc -c <&3) & head -c 1 > /dev/null";
            Subprocess child = createSubprocessShell(script, PIPES.withDirectory(directory));
            child.stdin().write(new byte[1 + 4 * MEGABYTE]);
            assertEquals(0, child.await());
            Files.createFile(directory.resolve("go"));
            assertEquals(4 * MEGABYTE + "\n", text(child.stdout().readAll()));
            child.stdin().waitClosed();
        });
    }

    @Test
    void anAbortEndsAFullPipeAtOnce() throws Exception {
        run(() -> {
            Subprocess child =
                    createSubprocessShell(SubprocessTest.gate("go") + "; wc -c", PIPES.withDirectory(directory));
            child.stdin().write(new byte[4 * MEGABYTE]);
            child.stdin().transport().abort();
            assertThrows(IOException.class, child.stdin()::waitClosed);
            Files.createFile(directory.resolve("go"));
            int arrived = Integer.parseInt(text(child.stdout().readAll()).strip());
            assertTrue(arrived > 0 && arrived <= MEGABYTE, arrived + " bytes arrived");
            assertEquals(0, child.await());
        });
    }

    @Test
    void othersHaveTheirTurnsWhileManyChildrenStart() throws Exception {
        int passes = 10;
        run(() -> {
            List<Future<?>> starts = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                SubprocessOptions options = DEFAULT.withStdout(Stdio.to(directory.resolve("started" + i)));
                starts.add(createTask(() -> createSubprocessExec(List.of("true"), options)));
            }
            for (int pass = 0; pass < passes; pass++) {
                sleep(ZERO);
            }
            starts.forEach(Future::cancel);
            untilThreadsEnd("asyncio-subprocess");
        });
        int started = directory.toFile().list().length;
        assertTrue(started > 0 && started < passes, started + " children started in " + passes + " passes");
    }
}
