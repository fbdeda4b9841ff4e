package io.asyncio.diagnosis;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.TaskOptions.named;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.Action;
import io.asyncio.EventLoop;
import io.asyncio.EventLoopsMXBean;
import io.asyncio.Task;
import io.asyncio.TaskDump;
import io.asyncio.TaskInfo;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.testing.VirtualLoop;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

final class TaskDumpTest {
    private static String outline(TaskDump dump) {
        return dump.toString()
                .lines()
                .filter(line -> line.strip().startsWith("- "))
                .collect(joining("\n", "", "\n"));
    }

    @Test
    void eachTaskStandsUnderTheOneThatWaitsForIt() throws Exception {
        Virtual.run(() -> {
            AsyncQueue<String> jobs = new AsyncQueue<>();
            Task<?> service = createTask(
                    () -> withTaskGroup(group -> {
                        group.createTask(() -> takeJob(jobs), named("worker"));
                        group.createTask(
                                () -> await(gather(createTask(() -> sleep(ofHours(1)), named("nap")))), named("batch"));
                    }),
                    named("service"));
            createTask(() -> await(service), named("watcher"));
            sleep(ofSeconds(1));
            createTask(() -> {}, named("newcomer"));

            TaskDump dump = getRunningLoop().dumpTasks();
            assertEquals("""
                    - 'main' is running
                    - 'watcher' waits for Task 'service'
                        - 'service' waits for Asyncio.withTaskGroup, awaited by 'watcher'
                            - 'worker' waits for AsyncQueue.get, awaited by 'service'
                            - 'batch' waits for gather of 1, awaited by 'service'
                                - 'nap' waits for Asyncio.sleep, awaited by 'batch'
                    - 'newcomer' is ready
                    """, outline(dump));
            assertTrue(dump.toString().contains("TaskDumpTest.takeJob(TaskDumpTest.java:"), dump.toString());
        });
    }

    private static void takeJob(AsyncQueue<String> jobs) {
        jobs.get();
    }

    @Test
    void tasksThatAwaitEachOtherAreEachDrawnOnce() throws Exception {
        Virtual.run(() -> {
            List<Task<?>> pair = new ArrayList<>();
            pair.add(createTask(() -> await(pair.get(1)), named("a")));
            pair.add(createTask(() -> await(pair.get(0)), named("b")));
            sleep(ofSeconds(1));
            assertEquals("""
                    - 'main' is running
                    - 'a' waits for Task 'b', awaited by 'b'
                        - 'b' waits for Task 'a', awaited by 'a'
                    """, outline(getRunningLoop().dumpTasks()));
        });
    }

    @Test
    void anotherThreadGetsADumpOfALoopThatRuns() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            assertEquals(
                    List.of("main"),
                    toThread(() -> loop.dumpTasks()).tasks().stream()
                            .map(info -> info.task().name())
                            .toList());
        });
    }

    @Test
    void dumpsDoNotDisturbTasksThatAreSwitching() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Task<?> dumping = createTask(() -> toThread(() -> {
                for (int dump = 0; dump < 300; dump++) {
                    assertTrue(loop.dumpTasks().toString().contains("- 'main' "));
                }
            }));
            int[] turns = {0};
            Action everyOtherTurn = () -> {
                for (int parity = turns[0] % 2; !dumping.isDone(); sleep(ofSeconds(0))) {
                    assertEquals(parity, turns[0]++ % 2);
                }
            };
            await(gather(dumping, createTask(everyOtherTurn), createTask(everyOtherTurn)));
        });
    }

    @Test
    void anotherThreadGetsADumpOfALoopThatIsStuck() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            createTask(() -> sleep(ofHours(1)), named("bystander"));
            sleep(ofSeconds(1));
            TaskDump dump = blockOn(CompletableFuture.supplyAsync(loop::dumpTasks));
            assertEquals("- 'main' is running\n- 'bystander' waits for Asyncio.sleep\n", outline(dump));
            TaskInfo stuck = dump.tasks().get(0);
            assertTrue(
                    stuck.stack().stream()
                            .anyMatch(frame -> frame.getMethodName().equals("blockOn")),
                    dump.toString());
        });
    }

    private static <T> T blockOn(CompletableFuture<T> future) {
        return future.join();
    }

    @Test
    void jmxReachesTheDumpAndTheStatisticsWhileALoopIsOpen() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName name = new ObjectName(EventLoopsMXBean.NAME);
        try (VirtualLoop loop = new VirtualLoop()) {
            loop.createTask(() -> takeJob(new AsyncQueue<>()), named("worker"));
            loop.runUntilIdle();
            Awaitility.await().until(() -> server.isRegistered(name));

            EventLoopsMXBean loops = JMX.newMXBeanProxy(server, name, EventLoopsMXBean.class);
            assertTrue(loops.dumpTasks().contains("'worker' waits for AsyncQueue.get"), loops.dumpTasks());
            assertEquals(List.of(loop.statistics()), loops.getStatistics());
        }
        Awaitility.await().untilAsserted(() -> assertFalse(server.isRegistered(name)));
    }
}
