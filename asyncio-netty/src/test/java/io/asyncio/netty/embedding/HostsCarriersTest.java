package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.Task;
import io.asyncio.TaskOptions;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.netty.NettyLoop;
import io.asyncio.netty.ProtocolHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Logs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host's thread is not ours to lose: not to the JDK's carriers, to a monitor, or to a lack of memory. */
@Tag("embedding")
final class HostsCarriersTest {
    static final class CarrierKeptElsewhere {
        public static void main(String[] arguments) throws Exception {
            CountDownLatch kept = new CountDownLatch(1);
            Runnable spin = () -> {
                kept.countDown();
                while (true) {
                    Thread.onSpinWait();
                }
            };
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, spin);
            kept.await();
            try (Host host = Host.start()) {
                host.run(() -> sleep(ZERO));
                var eager = host.netty().submit(() -> createTask(() -> 7, TaskOptions.DEFAULT.withEagerStart(true)));
                System.out.println(
                        host.loop().statistics().taskMode() + " " + eager.get().result());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aHostRunsOurTasksWhileOthersKeepEveryCarrier(boolean open) throws Exception {
        List<String> flags = new ArrayList<>(List.of("-Djdk.virtualThreadScheduler.parallelism=1"));
        if (open) {
            flags.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
        }
        try (ChildJvm child = ChildJvm.startPlain(flags, CarrierKeptElsewhere.class)) {
            assertEquals(0, child.awaitExit(), child.output());
            assertContains(child.output(), (open ? "mounted" : "platform") + " 7");
        }
    }

    static final class ManyTasks {
        public static void main(String[] arguments) throws Exception {
            try (Host host = Host.start()) {
                host.run(() -> {
                    Stream.generate(() -> createTask(Checks::hang))
                            .limit(6000)
                            .toList()
                            .forEach(Task::name);
                    sleep(ZERO);
                    System.out.println(
                            "threads are few: " + (Thread.getAllStackTraces().size() < 4200));
                    System.out.flush();
                    Runtime.getRuntime().halt(0);
                });
            }
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void withoutTheFlagTasksDoNotUseUpTheSystemsThreads() throws Exception {
        try (ChildJvm child = ChildJvm.startPlain(List.of(), ManyTasks.class)) {
            child.awaitExit();
            assertContains(child.output(), "threads are few: true", "4096 tasks", "--add-opens");
        }
    }

    @Test
    void callsThatReachTheChannelAtOnceWorkUnderAMonitor() throws Exception {
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> pipeline.addLast(new ProtocolHandler(new Echo())));
            host.run(() -> {
                try (StreamPair peer = Streams.openConnection(Host.LOOPBACK, port)) {
                    synchronized (this) {
                        peer.writer().write(new byte[100_000]);
                        assertTrue(NettyLoop.onLoop(() -> host.netty().inEventLoop()));
                        assertTrue(Thread.holdsLock(this));
                    }
                    assertEquals(100_000, peer.reader().readExactly(100_000).length);
                }
            });
        }
    }

    @Test
    void aLoopWhoseOwnWorkRunsOutOfMemoryEndsLoudlyAndTheHostCanAttachAgain(Logs logs) throws Exception {
        try (Host host = Host.start()) {
            NettyLoop ruined = host.loop();
            CompletableFuture<?> waiting = Asyncio.runCoroutineThreadsafe(Checks::hang, ruined);

            // No program can choose which allocation fails.
            ruined.callSoonThreadsafe(() -> Scheduler.running().enqueue(Job.of(() -> {
                throw new OutOfMemoryError("in the loop's own work");
            })));

            assertThrows(CancellationException.class, waiting::get);
            assertInstanceOf(OutOfMemoryError.class, logs.take("lack of memory").getThrown());
            assertTrue(ruined.isClosed());
            host.run(() -> assertNotSame(ruined, getRunningLoop()));
        }
    }
}
