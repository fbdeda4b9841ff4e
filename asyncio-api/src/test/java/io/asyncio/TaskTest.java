package io.asyncio;

import static io.asyncio.Asyncio.allTasks;
import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Checks.assertContains;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import io.asyncio.testing.VirtualLoop;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TaskTest {
    private static final TaskOptions EAGER = TaskOptions.DEFAULT.withEagerStart(true);

    private final List<String> events = new ArrayList<>();

    @Test
    void aNameIsGeneratedOrGivenAndTheThreadSharesIt() throws Exception {
        Virtual.run(() -> {
            String generated = createTask(() -> 1).name();
            assertTrue(generated.matches("Task-\\d+"), generated);
            assertNotEquals(generated, createTask(() -> 1).name());

            Task<?> task = createTask(
                    () -> {
                        events.add(Thread.currentThread().getName());
                        currentTask().setName("renamed");
                        events.add(Thread.currentThread().getName());
                    },
                    TaskOptions.named("given"));
            await(task);

            assertEquals(List.of("given", "renamed"), events);
            assertEquals("Task 'renamed' (finished)", task.toString());
        });
    }

    @Test
    void allTasksListsTheUnfinishedOldestFirst() throws Exception {
        Virtual.run(() -> {
            Task<?> first = createTask(Checks::hang);
            Task<?> finished = createTask(() -> currentTask().name());
            Task<?> last = createTask(Checks::hang);

            assertEquals(finished.name(), await(finished));
            assertEquals(List.of(currentTask(), first, last), List.copyOf(allTasks()));
        });
    }

    @Test
    void aCallbackHasNoCurrentTask() throws Exception {
        Virtual.run(() -> {
            Future<Task<?>> seen = getRunningLoop().createFuture();
            getRunningLoop().callSoon(() -> seen.setResult(currentTask()));

            assertNull(await(seen));
        });
    }

    @Test
    void theStackShowsWhereItWaits() throws Exception {
        Virtual.run(() -> {
            Task<?> task = createTask(Checks::hang);
            assertEquals(List.of(), task.stack());

            sleep(ZERO);

            assertContains(task.stack().toString(), "Checks.hang");
        });
    }

    @Test
    void eachTaskHasItsOwnThreadLocals() throws Exception {
        ThreadLocal<String> local = new ThreadLocal<>();
        Virtual.run(() -> {
            local.set("main");
            assertNull(await(createTask(() -> {
                String before = local.get();
                local.set("child");
                return before;
            })));
            assertEquals("main", local.get());
        });
    }

    @Test
    void aTaskWithItsOwnUncaughtExceptionHandlerCanStillSuspend() throws Exception {
        Virtual.run(() -> {
            Task<?> self = currentTask();
            Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {});

            sleep(ZERO);

            assertSame(self, currentTask());
        });
    }

    @Test
    void anEagerTaskRunsToItsFirstSuspensionAheadOfWhatIsReady() throws Exception {
        Virtual.run(() -> {
            getRunningLoop().callSoon(() -> events.add("ready"));
            Task<?> task = createTask(this::inTwoHalves, EAGER);
            events.add("returned");
            assertEquals(1, createTask(() -> 1, EAGER).result());

            await(task);

            assertEquals(List.of("first half", "returned", "ready", "second half"), events);
        });
    }

    @Test
    void aCallbackCanStartATaskEagerlyButAnIdleLoopCannot() throws Exception {
        try (VirtualLoop loop = new VirtualLoop()) {
            assertFalse(loop.createTask(() -> 1, EAGER).isDone());
            loop.callSoon(() -> {
                createTask(this::inTwoHalves, EAGER);
                events.add("returned");
            });

            loop.runUntilIdle();

            assertEquals(List.of("first half", "returned", "second half"), events);
        }
    }

    @Test
    void eagerStartsThatNestWithoutEndFailClearly() throws Exception {
        Virtual.run(() -> {
            assertEquals(0, nest(200));
            assertFails(IllegalStateException.class, () -> nest(100_000), "eager", "nested");
            assertEquals(1, allTasks().size());
        });
    }

    private static int nest(int levels) throws Exception {
        return levels == 0 ? 0 : await(createTask(() -> nest(levels - 1), EAGER));
    }

    private void inTwoHalves() {
        events.add("first half");
        sleep(ZERO);
        events.add("second half");
    }
}
