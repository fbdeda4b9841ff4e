package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.support.Facility.LINUX;
import static io.asyncio.support.Facility.POSIX;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Checks;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Needs;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals and {@code System.exit}, while a loop runs. */
final class ExitTest {
    private static final String GAVE_UP = "has not finished its clean-up";

    static final class Serves {
        public static void main(String[] arguments) throws Exception {
            try {
                Virtual.run(() -> {
                    createTask(() -> {
                        try {
                            Checks.hang();
                        } finally {
                            Checks.throwing(new IOException("a failed clean-up"))
                                    .run();
                        }
                    });
                    try {
                        getRunningLoop().callSoon(() -> System.out.println("ready"));
                        // Work that never starts keeps the virtual loop waiting.
                        await(getRunningLoop().runInExecutor(job -> {}, () -> 1));
                    } finally {
                        toThread(() -> Thread.sleep(200));
                        System.out.println("main cleaned up");
                    }
                });
            } catch (InterruptedException e) {
                System.out.println("caller interrupted");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    @Needs(POSIX)
    @Tag("A5")
    @Tag("A6")
    void aSignalCancelsMainAndTheJvmWaitsForTheCleanUpAndItsReports(String signal, int exitCode) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), Serves.class)) {
            child.awaitOutput("ready");

            send(signal, child);

            assertEquals(exitCode, child.awaitExit());
            assertContains(child.output(), "main cleaned up", "a failed clean-up", "caller interrupted");
            assertFalse(child.output().contains(GAVE_UP));
        }
    }

    static final class LeavesSignals {
        /** The JVM starts every hook before it joins the first. */
        private static boolean haveHooksStartedAndOursEnded() {
            boolean started = Thread.getAllStackTraces().values().stream()
                    .map(Arrays::toString)
                    .anyMatch(stack -> stack.contains("ApplicationShutdownHooks") && stack.contains("Thread.join"));
            return started
                    && Thread.getAllStackTraces().keySet().stream()
                            .noneMatch(thread -> thread.getName().equals("asyncio-shutdown"));
        }

        public static void main(String[] arguments) throws Exception {
            try (Runner runner = new Runner(VirtualLoop::new).leaveSignalsToHost()) {
                runner.run(() -> {
                    Future<String> host = getRunningLoop().createFuture();
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                        // A hook of ours would end the run before it ended itself.
                        Awaitility.await()
                                .pollInSameThread()
                                .pollDelay(Duration.ZERO)
                                .until(LeavesSignals::haveHooksStartedAndOursEnded);
                        host.loop().callSoonThreadsafe(() -> host.setResult("the host ended it"));
                        LockSupport.parkNanos(Duration.ofSeconds(20).toNanos());
                    }));
                    getRunningLoop().runInExecutor(job -> {}, () -> 1);
                    System.out.println("ready");
                    System.out.println(await(host));
                    Runtime.getRuntime().halt(7);
                });
            }
        }
    }

    @Test
    @Needs(POSIX)
    void aRunnerMayLeaveSignalsToItsHost() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), LeavesSignals.class)) {
            child.awaitOutput("ready");

            send("TERM", child);

            assertEquals(7, child.awaitExit());
            assertContains(child.output(), "the host ended it");
        }
    }

    static final class RunsForever {
        public static void main(String[] arguments) throws Exception {
            try (VirtualLoop loop = new VirtualLoop()) {
                loop.callSoon(() -> System.out.println("ready"));
                loop.runForever();
            } catch (InterruptedException e) {
                System.out.println("caller interrupted");
            }
            new CountDownLatch(1).await();
        }
    }

    @Test
    @Needs(POSIX)
    void aSignalStopsRunForeverAndACallerThatLingersDoesNotHoldTheJvm() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), RunsForever.class)) {
            child.awaitOutput("ready");

            send("TERM", child);

            assertEquals(143, child.awaitExit());
            assertContains(child.output(), "caller interrupted");
            assertFalse(child.output().contains(GAVE_UP));
        }
    }

    static final class Exits {
        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> {
                switch (arguments[0]) {
                    case "task" -> System.exit(3);
                    case "callback" -> getRunningLoop().callSoon(() -> System.exit(3));
                    default -> toThread(() -> System.exit(3));
                }
                Checks.hang();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"task", "callback", "worker"})
    void systemExitDoesNotWaitForTheLoopThatItHolds(String from) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), Exits.class, from)) {
            assertEquals(3, child.awaitExit());
            assertFalse(child.output().contains(GAVE_UP));
        }
    }

    private static void send(String signal, ChildJvm child) throws Exception {
        long pid = child.process().pid();
        assumeTrue(!signal.equals("INT") || !ignoresSigint(pid), "A shell's background job inherits an ignored SIGINT");
        assertEquals(
                0,
                new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid)
                        .start()
                        .waitFor());
    }

    private static boolean ignoresSigint(long pid) throws IOException {
        LINUX.assume();
        return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
                .filter(line -> line.startsWith("SigIgn:"))
                .anyMatch(line -> (Character.digit(line.charAt(line.length() - 1), 16) & 2) != 0);
    }
}
