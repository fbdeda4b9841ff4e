package io.asyncio.netty.app;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.support.Facility.POSIX;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Asyncio;
import io.asyncio.Checks;
import io.asyncio.Task;
import io.asyncio.netty.NettyLoop;
import io.asyncio.support.ChildJvm;
import io.asyncio.support.Logs;
import io.asyncio.support.Needs;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tasks on a real Netty loop and clock. It lies outside the library's packages, so that its frames are a user's. */
final class NettyTrapsTest {
    @Test
    void onLoopRunsAJobOnNettysThreadWithNoPassBetween() throws Exception {
        Asyncio.run(() -> {
            EventLoop netty = NettyLoop.running().netty();
            List<String> events = new ArrayList<>();
            getRunningLoop().callSoon(() -> events.add("callback"));
            netty.execute(() -> events.add("Netty's task"));

            assertFalse(netty.inEventLoop());
            assertTrue(NettyLoop.onLoop(() -> netty.inEventLoop()));
            assertThrows(IOException.class, () -> NettyLoop.onLoop(Checks.throwing(new IOException())));

            assertEquals(List.of(), events);
        });
    }

    @Test
    void syncInATaskIsReportedWithItsLineAndTheFix(Logs logs) throws Exception {
        Asyncio.run(() -> {
            Thread task = Thread.currentThread();
            CompletableFuture<String> report = CompletableFuture.supplyAsync(
                    () -> logs.take("sync() and await()").getMessage());
            report.whenComplete((message, failure) -> task.interrupt());

            assertThrows(InterruptedException.class, NettyTrapsTest::syncOnTheLoop);

            assertContains(report.get(), "Task 'main'", "syncOnTheLoop(NettyTrapsTest.java:", "Asyncio.await(future)");
        });
    }

    private static void syncOnTheLoop() throws InterruptedException {
        NettyLoop.running().netty().submit(() -> {}).sync();
    }

    @Test
    void aVeryLongDelayDoesNotOverflowThePoll() throws Exception {
        Asyncio.run(() -> {
            for (Duration delay :
                    List.of(Duration.ofDays(25), Duration.ofDays(106_000), Duration.ofSeconds(Long.MAX_VALUE))) {
                Task<?> sleeper = createTask(() -> sleep(delay));

                Asyncio.toThread(() -> Thread.sleep(20));

                assertTrue(sleeper.cancel());
            }
        });
    }

    static final class Waits {
        public static void main(String[] arguments) throws Exception {
            try {
                Asyncio.run(() -> {
                    try {
                        await(createTask(() -> {
                            System.out.println("ready");
                            Checks.hang();
                        }));
                    } finally {
                        sleep(ofMillis(200));
                        System.out.println("main cleaned up");
                    }
                });
            } catch (InterruptedException e) {
                System.out.println("caller interrupted");
            }
        }
    }

    @Test
    @Needs(POSIX)
    @Tag("A6")
    void sigtermLetsAsyncioRunCleanUp() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), Waits.class)) {
            child.awaitOutput("ready");

            child.process().destroy();

            assertEquals(143, child.awaitExit());
            assertContains(child.output(), "main cleaned up", "caller interrupted");
        }
    }
}
