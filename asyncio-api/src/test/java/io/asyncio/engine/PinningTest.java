package io.asyncio.engine;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asyncio.Action;
import io.asyncio.Awaitable;
import io.asyncio.Checks;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A task that cannot leave its carrier, and carriers that others keep. */
final class PinningTest {
    static final boolean MONITORS_PIN =
            Runtime.version().feature() < 24 && !TaskModeTest.expectedMode().equals("platform");

    private static final List<String> ONE_CARRIER =
            List.of("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");

    private synchronized void guardedStep(Action step) throws Exception {
        step.run();
    }

    @Test
    void aSuspensionUnderAMonitorWorksOrIsRefusedAtOnceWithTheFrameAndTheFix() throws Exception {
        Virtual.run(() -> {
            if (!MONITORS_PIN) {
                guardedStep(() -> sleep(ofMillis(5)));
                assertEquals(5, Virtual.millis());
                return;
            }
            assertFails(
                    IllegalStateException.class,
                    () -> guardedStep(() -> sleep(ofMillis(5))),
                    "Task 'main' cannot suspend",
                    TaskModeTest.expectedMode().equals("mounted") ? "PinningTest.guardedStep(" : "synchronized",
                    "AsyncLock");
            assertEquals(0, Virtual.millis());
            assertEquals(0, getRunningLoop().statistics().timers());
            sleep(ofMillis(10));
            assertEquals(10, Virtual.millis());
        });
    }

    @Test
    void aGroupThatCannotWaitCancelsItsTasks() throws Exception {
        assumeTrue(MONITORS_PIN);
        Virtual.run(() -> {
            List<Task<?>> children = new ArrayList<>();

            assertFails(
                    IllegalStateException.class,
                    () -> guardedStep(() -> withTaskGroup(group -> children.add(group.createTask(Checks::hang)))),
                    "cannot suspend");

            waitAll(children);
            assertTrue(children.get(0).isCancelled());
        });
    }

    @Test
    void largeWritesAndACloseNeedNoSuspensionAndSoWorkUnderAMonitor() throws Exception {
        Virtual.run(() -> {
            Future<Integer> received = getRunningLoop().createFuture();
            Streams.startServer((reader, writer) -> received.setResult(reader.readAll().length), "host", 1);
            StreamWriter writer = Streams.openConnection("host", 1).writer();

            guardedStep(() -> {
                writer.write(new byte[300_000]);
                writer.write(new byte[1]);
                writer.close();
            });

            assertEquals(300_001, await(received));
        });
    }

    static final class PinnedOnTheOnlyCarrier {
        static final class Initialised {
            static final boolean DONE = nap();

            static boolean nap() {
                try {
                    sleep(ofMillis(1));
                } catch (IllegalStateException refused) {
                    assertContains(refused.getMessage(), "cannot suspend");
                }
                return true;
            }
        }

        public static void main(String[] arguments) throws Exception {
            Virtual.run(() -> {
                assertTrue(Initialised.DONE);
                List<Awaitable<Boolean>> parts = new ArrayList<>();
                for (int i = 0; i < 8; i++) {
                    parts.add(() ->
                            new ConcurrentHashMap<Integer, Boolean>().computeIfAbsent(0, key -> Initialised.nap()));
                }
                System.out.println("ended: " + await(gather(parts)).size());
            });
        }
    }

    @Test
    void pinnedSuspensionsRunOrFailAndNeverUseUpTheCarriers() throws Exception {
        try (ChildJvm child = ChildJvm.start(ONE_CARRIER, PinnedOnTheOnlyCarrier.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertContains(child.output(), "ended: 8");
        }
    }

    static final class BusyLoops {
        private static volatile boolean busy = true;

        public static void main(String[] arguments) throws Exception {
            CountDownLatch spinning = new CountDownLatch(6);
            List<Action> ways = List.of(
                    () -> {
                        while (busy) {
                            sleep(ZERO);
                        }
                    },
                    () -> {
                        Future<Boolean> end = getRunningLoop().createFuture();
                        callAgain(end);
                        await(end);
                    });
            // More than two, so that one is always waiting for its turn.
            for (int i = 0; i < 6; i++) {
                Action way = ways.get(i % 2);
                new Thread(new FutureTask<>(() -> {
                            Virtual.run(() -> {
                                spinning.countDown();
                                way.run();
                            });
                            return null;
                        }))
                        .start();
            }
            spinning.await();
            // Which of the JDK's queues a thread's work joins is a matter of chance, so several threads try.
            for (int i = 0; i < 10; i++) {
                FutureTask<?> newcomer = new FutureTask<>(() -> {
                    Virtual.run(() -> toThread(() -> {}));
                    return null;
                });
                new Thread(newcomer).start();
                newcomer.get();
            }
            busy = false;
        }

        private static void callAgain(Future<Boolean> end) {
            getRunningLoop().callSoon(busy ? () -> callAgain(end) : () -> end.setResult(true));
        }
    }

    @Test
    void busyLoopsLeaveAnotherItsTurns() throws Exception {
        try (ChildJvm child = ChildJvm.start(ONE_CARRIER, BusyLoops.class)) {
            assertEquals(0, child.awaitExit(), child.output());
        }
    }

    static final class CarriersKeptElsewhere {
        public static void main(String[] arguments) throws Exception {
            CountDownLatch kept = new CountDownLatch(1);
            Runnable spin = () -> {
                kept.countDown();
                while (true) {
                    Thread.onSpinWait();
                }
            };
            Virtual.run(() -> toThread(() -> {
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, spin);
                kept.await();
            }));
        }
    }

    @Test
    void theWatchdogTellsOfCarriersThatAreBusyElsewhere() throws Exception {
        assumeTrue(TaskModeTest.expectedMode().equals("virtual"));
        try (ChildJvm child = ChildJvm.start(ONE_CARRIER, CarriersKeptElsewhere.class)) {
            child.awaitOutput("carrier threads are all busy");

            assertFalse(child.output().contains("blocking call"), child.output());
        }
    }
}
