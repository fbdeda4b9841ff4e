package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.asyncio.Action;
import io.asyncio.Checks;
import io.asyncio.TaskOptions;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Logs;
import io.asyncio.support.Virtual;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Most of these loops are stuck for good, so they live in a JVM of their own. */
final class WatchdogTest {
    static final class Stalls {
        private static volatile boolean spinning = true;

        public static void main(String[] arguments) {
            Map.<String, Action>of(
                            "sleeper", Stalls::sleepOnTheThread,
                            "joiner", Stalls::join,
                            "blocker", Stalls::block,
                            "spinner", Stalls::spin,
                            "locker", Stalls::takeAHeldLock,
                            "synchronizer", Stalls::enterAHeldMonitor,
                            "scheduler", () -> getRunningLoop().callSoon(Stalls::sleepInACallback))
                    .forEach((name, body) -> new Thread(new FutureTask<>(() -> {
                                Virtual.run(() -> await(createTask(body, TaskOptions.named(name))));
                                return null;
                            }))
                            .start());
        }

        static void sleepOnTheThread() throws InterruptedException {
            Thread.sleep(100_000);
        }

        static void sleepInACallback() throws InterruptedException {
            Thread.sleep(100_000);
        }

        static void join() {
            new CompletableFuture<>().join();
        }

        static void block() throws InterruptedException {
            new CountDownLatch(1).await();
        }

        static void spin() {
            while (spinning) {
                Thread.onSpinWait();
            }
        }

        @SuppressWarnings("LockNotBeforeTry")
        static void takeAHeldLock() {
            ReentrantLock lock = new ReentrantLock();
            createTask(() -> {
                lock.lock();
                Checks.hang();
            });
            sleep(ZERO);
            lock.lock();
        }

        static void enterAHeldMonitor() throws InterruptedException {
            CountDownLatch held = new CountDownLatch(1);
            Action hold = () -> {
                synchronized (Stalls.class) {
                    held.countDown();
                    (PinningTest.MONITORS_PIN ? (Action) Stalls::block : (Action) Checks::hang).run();
                }
            };
            if (PinningTest.MONITORS_PIN) {
                // There no task can keep a monitor while it is suspended.
                getRunningLoop().runInExecutor(null, () -> {
                    hold.run();
                    return 0;
                });
            } else {
                createTask(hold);
            }
            sleep(ZERO);
            held.await();
            synchronized (Stalls.class) {
                spinning = false;
            }
        }
    }

    @Test
    void aStallIsReportedWhileItLastsWithTheTaskTheLineAndTheFix() throws Exception {
        // The spinner keeps a carrier to itself, and a machine with one core has no other.
        try (ChildJvm child = ChildJvm.start(List.of("-Djdk.virtualThreadScheduler.parallelism=4"), Stalls.class)) {
            assertReport(child, "Task 'sleeper'", "Stalls.sleepOnTheThread", "use Asyncio.sleep");
            assertReport(child, "A callback", "Stalls.sleepInACallback", "use Asyncio.sleep");
            assertReport(child, "Task 'joiner'", "Stalls.join", "use Asyncio.await");
            assertReport(child, "Task 'blocker'", "Stalls.block", "blocking call: move that to Asyncio.toThread");
            assertReport(child, "Task 'spinner'", "Stalls.spin", "It is busy");
            assertReport(child, "Task 'locker'", "Stalls.takeAHeldLock", "use AsyncLock");
            assertReport(child, "Task 'synchronizer'", "Stalls.enterAHeldMonitor", "use AsyncLock");
        }
    }

    static final class StallsAfterShortRuns {
        public static void main(String[] arguments) throws Exception {
            // The gaps lie on both sides of the moment for which an idle watchdog stays.
            for (int run = 0; run < 200; run++) {
                Virtual.run(() -> {});
                LockSupport.parkNanos(run % 20 * 200_000L);
            }
            Virtual.run(() -> {});
            Virtual.run(Stalls::sleepOnTheThread);
        }
    }

    @Test
    void aLoopThatFollowsOthersAtOnceIsWatched() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), StallsAfterShortRuns.class)) {
            assertReport(child, "Task 'main'", "Stalls.sleepOnTheThread", "use Asyncio.sleep");
        }
    }

    static final class RunsWhileInitialised {
        static {
            try {
                Virtual.run(() -> System.out.println("unreachable"));
            } catch (Exception e) {
                throw new ExceptionInInitializerError(e);
            }
        }

        public static void main(String[] arguments) {}
    }

    @Test
    void aRunFromAStaticInitialiserIsNamedAsTheCause() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), RunsWhileInitialised.class)) {
            child.awaitOutput("run from a static initialiser");

            assertContains(child.output(), "Task 'main' has held", "run it from main");
        }
    }

    /** The task takes the logger's lock, and keeps it until the report is waiting for that lock. */
    static final class StallsInTheLogger extends Handler {
        private final ReentrantLock lock = new ReentrantLock();

        public static void main(String[] arguments) throws Exception {
            Logger logger = Logger.getLogger("io.asyncio");
            logger.addHandler(new StallsInTheLogger());
            Virtual.run(() -> logger.warning("from the task"));
            System.out.println("finished with " + logger.getName());
        }

        @Override
        public void publish(LogRecord record) {
            lock.lock();
            try {
                while (record.getMessage().equals("from the task") && !lock.hasQueuedThreads()) {
                    LockSupport.parkNanos(10_000_000);
                }
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    @Test
    void aTaskThatStallsInsideTheLoggerDoesNotDeadlockWithItsReport() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), StallsInTheLogger.class)) {
            child.awaitOutput("finished");

            assertFalse(child.output().contains("SEVERE"), child.output());
        }
    }

    @Test
    void aTaskAndThenAWorkerThatHoldUpTheEndOfARunAreNamed(Logs logs) throws Exception {
        CompletableFuture<String> task = new CompletableFuture<>();
        CompletableFuture<String> worker = new CompletableFuture<>();
        Action stubborn = () -> {
            try {
                Checks.hang();
            } finally {
                await(task);
            }
        };
        Virtual.run(() -> {
            getRunningLoop()
                    .runInExecutor(
                            null,
                            () -> task.complete(logs.take("task 'stubborn'").getMessage())
                                    && worker.complete(logs.take("the work on asyncio-worker")
                                            .getMessage()));
            createTask(stubborn, TaskOptions.named("stubborn"));
            sleep(ZERO);
        });

        assertContains(task.getNow(""), "WatchdogTest.java", "CancelledError");
        assertContains(worker.getNow(""), " at ", "toThread");
        assertFalse(worker.get().contains("shutdown"));
    }

    private static void assertReport(ChildJvm child, String who, String method, String fix) throws IOException {
        child.awaitOutput(method + "(WatchdogTest.java:");
        assertContains(
                child.output()
                        .lines()
                        .filter(line -> line.contains(method + "("))
                        .findFirst()
                        .orElseThrow(),
                who + " has held VirtualLoop-",
                fix);
    }
}
