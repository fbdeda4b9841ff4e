package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Awaitable;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.TaskOptions;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** The ways in which a task's thread could run without the baton, or keep it for ever. */
final class BatonTest {
    private static final TaskOptions EAGER = TaskOptions.DEFAULT.withEagerStart(true);

    private final List<String> events = new ArrayList<>();
    private final Object monitor = new Object();

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadStartedByATaskRunsApartFromTheLoopAndOutlivesIt() throws Exception {
        CompletableFuture<String> started = new CompletableFuture<>();
        CompletableFuture<String> loopClosed = new CompletableFuture<>();
        FutureTask<String> child = new FutureTask<>(() -> {
            started.complete(TaskModeTest.observedMode());
            return loopClosed.get();
        });

        Virtual.run(() -> {
            startVirtualThread(child);
            assertEquals("virtual", started.get());
        });

        loopClosed.complete("alive");
        assertEquals("alive", child.get());
    }

    static final class FirstToBlockOnASocket {
        public static void main(String[] arguments) throws Exception {
            try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                Virtual.run(() -> System.out.println("task read " + readALateByte(server)));
                FutureTask<Integer> later = new FutureTask<>(() -> readALateByte(server));
                if (Runtime.version().feature() >= 21) {
                    startVirtualThread(later);
                } else {
                    later.run();
                }
                System.out.println("thread read " + later.get());
            }
        }

        private static int readALateByte(ServerSocket server) throws Exception {
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                    Socket peer = server.accept()) {
                CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(new FutureTask<>(() -> {
                    peer.getOutputStream().write(7);
                    return null;
                }));
                return client.getInputStream().read();
            }
        }
    }

    @Test
    void aTaskCanBeTheFirstInTheJvmToBlockOnASocket() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), FirstToBlockOnASocket.class)) {
            assertEquals(0, child.awaitExit());
            assertContains(child.output(), "task read 7", "thread read 7");
        }
    }

    @Test
    @SuppressWarnings({"WaitNotInLoop", "ThreadPriorityCheck"})
    void whileATaskParksForAnythingElseNothingElseRuns() throws Exception {
        Virtual.run(() -> {
            Task<?> other = createTask(() -> {});

            Thread.sleep(10);
            Thread.yield();
            LockSupport.parkNanos(1_000_000);
            new CompletableFuture<>()
                    .completeOnTimeout(1, 10, TimeUnit.MILLISECONDS)
                    .get();
            synchronized (monitor) {
                monitor.wait(10);
            }

            assertFalse(other.isDone());
            await(other);
        });
    }

    @Test
    void theCallerOfARunKeepsItsMonitors() throws Exception {
        synchronized (monitor) {
            Virtual.run(() -> {
                sleep(ZERO);
                assertFalse(Thread.holdsLock(monitor));
            });
            assertTrue(Thread.holdsLock(monitor));
        }
    }

    @Test
    void soDoesACallbackThatStartsTasksEagerlyHoweverTheyNest() throws Exception {
        Awaitable<Boolean> holds = () -> Thread.holdsLock(monitor);
        Virtual.run(() -> {
            Future<Task<Boolean>> started = getRunningLoop().createFuture();
            getRunningLoop().callSoon(() -> {
                synchronized (monitor) {
                    started.setResult(createTask(() -> holds.await() || await(createTask(holds, EAGER)), EAGER));
                    events.add("kept " + Thread.holdsLock(monitor));
                }
            });

            assertFalse(await(await(started)));
            assertEquals(List.of("kept true"), events);
        });
    }

    @Test
    void andATaskThatDoesSo() throws Exception {
        Virtual.run(() -> {
            synchronized (monitor) {
                assertFalse(createTask(() -> Thread.holdsLock(monitor), EAGER).result());
                assertEquals(
                        PinningTest.MONITORS_PIN ? "platform" : TaskModeTest.expectedMode(),
                        createTask(TaskModeTest::observedMode, EAGER).result());
                if (!PinningTest.MONITORS_PIN) {
                    sleep(ZERO);
                }
                assertTrue(Thread.holdsLock(monitor));
            }
        });
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadCanRunALoopAtFullSpeed() throws Exception {
        FutureTask<String> run = new FutureTask<>(() -> {
            try (VirtualLoop loop = new VirtualLoop()) {
                return loop.runUntilComplete(TaskModeTest::observedMode);
            }
        });

        startVirtualThread(run);

        assertEquals(TaskModeTest.expectedMode(), run.get());
    }

    @Test
    void anInterruptFlagStaysWithItsTaskAndDoesNotEndASuspension() throws Exception {
        Virtual.run(() -> {
            Task<Boolean> other = createTask(Thread::interrupted);
            getRunningLoop().callSoon(() -> events.add("callback " + Thread.interrupted()));
            Thread.currentThread().interrupt();

            sleep(ofMillis(5));

            assertTrue(Thread.interrupted());
            assertEquals(5, Virtual.millis());
            assertFalse(other.result());
            assertEquals(List.of("callback false"), events);
        });
    }

    @Test
    void anInterruptFlagThatACallbackLeavesDoesNotReachTheNextRun() throws Exception {
        try (EventLoop loop = new VirtualLoop()) {
            // Whether the next run is waiting already is a race.
            for (int run = 0; run < 100; run++) {
                loop.callSoon(() -> {
                    events.add("interrupted: " + Thread.interrupted());
                    Thread.currentThread().interrupt();
                    loop.stop();
                });
                loop.runForever();
            }
        }
        assertEquals(Set.of("interrupted: false"), Set.copyOf(events));
    }

    @Test
    void anInterruptOfASuspendedTaskDoesNotWakeIt() throws Exception {
        Virtual.run(() -> {
            Thread main = Thread.currentThread();
            createTask(() -> {
                main.interrupt();
                Thread.sleep(20);
                events.add("other");
            });

            sleep(ofMillis(5));

            assertEquals(List.of("other"), events);
            assertTrue(Thread.interrupted());
        });
    }

    private static final class SuspendsWhileInitialised {
        static final String OUTCOME = trySuspending();

        private static String trySuspending() {
            try {
                sleep(ofMillis(5));
                return "slept";
            } catch (IllegalStateException refused) {
                return refused.getMessage();
            }
        }
    }

    @Test
    void aSuspensionInAStaticInitialiserWorksOrIsRefused() throws Exception {
        Virtual.run(() -> {
            String outcome = SuspendsWhileInitialised.OUTCOME;
            // On one core, the pinned task would keep the only carrier from its loop.
            boolean starves = TaskModeTest.expectedMode().equals("virtual")
                    && Runtime.getRuntime().availableProcessors() == 1;
            boolean refused = TaskModeTest.expectedMode().equals("mounted") || PinningTest.MONITORS_PIN || starves;

            sleep(ofMillis(10));

            assertContains(outcome, refused ? "static initialiser" : "slept");
            assertEquals(refused ? 10 : 15, Virtual.millis());
        });
    }

    /** In a JVM of its own: an overflow while a class is initialised spoils that class for good. */
    static final class Overflows {
        private static volatile Thread holder;
        private static volatile int trespasses;
        private static int overflows;

        public static void main(String[] arguments) throws Exception {
            List<Action> suspensions = List.of(() -> sleep(ZERO), () -> sleep(ofMillis(1)));
            for (Action suspension : suspensions) {
                Virtual.run(() -> {
                    suspension.run();
                    Task<?> witness = createTask(() -> {
                        while (true) {
                            holdTheBaton();
                            suspension.run();
                        }
                    });
                    await(gather(createTask(() -> dive(suspension)), createTask(() -> dive(suspension))));
                    witness.cancel();
                });
            }
            System.out.println("trespasses " + trespasses + ", overflowed " + (overflows > 0));
        }

        /** Suspends at each depth on the way back from an overflow, so that one strikes at every point within. */
        @SuppressWarnings("InfiniteRecursion")
        private static int dive(Action suspension) throws Exception {
            int toGo;
            try {
                toGo = dive(suspension);
            } catch (StackOverflowError bottom) {
                toGo = 100;
            }
            if (toGo > 0) {
                try {
                    suspension.run();
                    toGo--;
                } catch (StackOverflowError within) {
                    overflows++;
                }
                holdTheBaton();
            }
            return toGo;
        }

        @SuppressWarnings("NonAtomicVolatileUpdate")
        private static void holdTheBaton() {
            Thread self = Thread.currentThread();
            holder = self;
            for (int i = 0; i < 2000; i++) {
                if (holder != self) {
                    trespasses++;
                }
            }
        }
    }

    @Test
    void aStackOverflowInsideASuspensionLeavesTheBatonWithItsTask() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Xss256k"), Overflows.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertContains(child.output(), "trespasses 0, overflowed true");
            assertFalse(child.output().contains("SEVERE"), child.output());
        }
    }

    private static void startVirtualThread(Runnable body) throws Exception {
        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body);
    }
}
