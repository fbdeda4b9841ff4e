package io.asyncio.netty;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.EventLoop;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.scheduler.Loops;
import io.asyncio.support.ChildJvm;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another thread fills the heap and lets go. No task may be left that neither runs nor has ended. */
final class PassingShortageTest {
    static final class Survivor {
        private static final int ROUNDS = 3;

        private static volatile Object hog;

        private record Beating(String kind, AtomicLong beats, CompletableFuture<?> task) {}

        private static final Map<String, Action> KINDS = Map.of(
                "sleep", () -> sleep(ofMillis(1)),
                "worker", () -> toThread(() -> Thread.sleep(1)),
                "timeout",
                        () -> {
                            try {
                                withTimeout(ofMillis(1), Checks::hang);
                            } catch (TimeoutException expected) { // That is its beat.
                            }
                        },
                "group", () -> withTaskGroup(group -> group.createTask(() -> sleep(ofMillis(1)))),
                "gather", () -> await(gather(() -> 1, () -> 2)));

        public static void main(String[] arguments) throws Exception {
            // This loop keeps the watchdog in being, even if the others end.
            try (NettyLoop idle = NettyLoop.create()) {
                for (int round = 0; round < ROUNDS; round++) {
                    survive(arguments[0].equals("host") ? attached() : owned());
                }
                assertTrue(Thread.getAllStackTraces().keySet().stream()
                        .anyMatch(thread -> thread.getName().equals("asyncio-watchdog")));
                System.out.println("none was left waiting");
            } catch (Throwable failure) {
                failure.printStackTrace();
                Thread.getAllStackTraces()
                        .forEach((thread, stack) -> System.out.println(thread + Arrays.toString(stack)));
                Loops.open()
                        .forEach(open -> System.out.println("running: " + open.isRunning() + ", "
                                + open.owner().as(NettyLoop.class).dumpTasks()));
            }
            Runtime.getRuntime().halt(0);
        }

        private static EventLoop attached() {
            return NettyLoop.attach(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()).next());
        }

        private static EventLoop owned() {
            NettyLoop loop = NettyLoop.create();
            new Thread(new FutureTask<>(() -> {
                        try (loop) {
                            loop.runForever();
                        }
                        return null;
                    }))
                    .start();
            return loop;
        }

        private static void survive(EventLoop loop) throws Exception {
            List<Beating> all = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                KINDS.forEach((kind, step) -> {
                    AtomicLong beats = new AtomicLong();
                    Action body = () -> {
                        while (beats.incrementAndGet() > 0) {
                            step.run();
                        }
                    };
                    all.add(new Beating(kind, beats, Asyncio.runCoroutineThreadsafe(body, loop)));
                });
            }
            assertAllGoOnOrHaveEnded(all);
            fillTheHeapForAMoment();
            assertAllGoOnOrHaveEnded(all);
            all.forEach(each -> each.task.cancel(false));
        }

        private static void assertAllGoOnOrHaveEnded(List<Beating> all) {
            for (Beating each : all) {
                long before = each.beats.get();
                Awaitility.await(each.kind)
                        .pollInSameThread()
                        .dontCatchUncaughtExceptions()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(ofMillis(2))
                        .atMost(ofSeconds(20))
                        .until(() -> each.task.isDone() || each.beats.get() > before + 1);
            }
        }

        private static void fillTheHeapForAMoment() {
            long until = System.nanoTime();
            Thread.onSpinWait();
            for (int size = 1 << 16; size >= 1; size >>= 4) {
                try {
                    while (true) {
                        Object[] more = new Object[size];
                        more[0] = hog;
                        hog = more;
                    }
                } catch (OutOfMemoryError full) {
                    // On to smaller pieces.
                }
            }
            // Longer than a round of the watchdog.
            for (until = System.nanoTime() + 300_000_000; System.nanoTime() < until; ) {
                Thread.onSpinWait();
            }
            hog = null;
            // A collection that another thread began before this can still fail our next allocation.
            Shortage.awaitRoom();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "owned"})
    void everyTaskRunsOnOrHasEndedAndTheWatchdogLives(String loop) throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of("-Xmx48m"), Survivor.class, loop)) {
            child.awaitExit();
            assertContains(child.output(), "none was left waiting");
        }
    }
}
