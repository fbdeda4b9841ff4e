package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Checks.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TaskModeTest {
    private static final int JDK = Runtime.version().feature();

    private static final boolean IS_OPEN = Thread.class.getModule().isOpen("java.lang", TaskModeTest.class.getModule());
    private static final String FASTEST = JDK < 21 ? "platform" : IS_OPEN ? "mounted" : "virtual";

    static final class TwoRuns {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> await(createTask(() -> 1)));
            Virtual.run(() -> System.out.println("mode " + await(createTask(TaskModeTest::observedMode))));
        }
    }

    /** A virtual thread's description names its carrier. */
    static String observedMode() {
        String thread = Thread.currentThread().toString();
        return !thread.startsWith("VirtualThread")
                ? "platform"
                : thread.contains("@ForkJoinPool") ? "virtual" : "mounted";
    }

    static String expectedMode() {
        String asked = System.getProperty("io.asyncio.taskMode", "");
        return asked.isEmpty() ? FASTEST : asked;
    }

    @Test
    void tasksRunInTheModeThatWasAskedForOrElseTheFastest() throws Exception {
        Virtual.run(() -> assertEquals(expectedMode(), observedMode()));
    }

    @Test
    void withNoFlagOneLineSaysOnceWhatWouldHelp() throws Exception {
        try (ChildJvm child = ChildJvm.startPlain(List.of(), TwoRuns.class)) {
            assertEquals(0, child.awaitExit());

            String mode = JDK >= 21 ? "virtual" : "platform";
            List<String> notices = child.output()
                    .lines()
                    .filter(line -> line.contains("--add-opens"))
                    .toList();
            assertEquals(1, notices.size(), child.output());
            assertContains(notices.get(0), "Tasks run on " + mode, "java.base/java.lang=ALL-UNNAMED");
            assertContains(child.output(), "mode " + mode);
        }
    }

    @Test
    void nothingIsSaidOfAModeThatWasAskedForOrIsTheFastestOfAll() throws Exception {
        List<String> flags =
                expectedMode().equals("mounted") ? List.of() : List.of("-Dio.asyncio.taskMode=" + expectedMode());
        try (ChildJvm child = ChildJvm.start(flags, TwoRuns.class)) {
            assertEquals(0, child.awaitExit());
            assertEquals("mode " + expectedMode(), child.output().strip());
        }
    }

    @Test
    void aModeThatIsUnknownOrOutOfReachIsRefused() throws Exception {
        try (ChildJvm unknown = ChildJvm.startPlain(List.of("-Dio.asyncio.taskMode=warp"), TwoRuns.class);
                ChildJvm closed = ChildJvm.startPlain(List.of("-Dio.asyncio.taskMode=mounted"), TwoRuns.class)) {
            assertNotEquals(0, unknown.awaitExit());
            assertContains(unknown.output(), "warp is not a task mode", "mounted, virtual or platform");
            assertNotEquals(0, closed.awaitExit());
            assertContains(closed.output(), "mounted needs", "--add-opens");
        }
    }
}
