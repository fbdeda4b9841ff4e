package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.hang;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.internal.baton.TaskMode;
import io.asyncio.support.Virtual;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CancellationTest {
    private final List<Task<?>> tasks = new ArrayList<>();

    @Test
    void theMessageReachesTheTaskAndThoseWhoAwaitIt() throws Exception {
        Virtual.run(() -> {
            List<Action> waits = List.of(
                    Checks::hang,
                    () -> sleep(ofSeconds(1)),
                    () -> sleep(ZERO),
                    () -> await(createTask(Checks::hang)),
                    () -> await(gather(createTask(Checks::hang))),
                    () -> await(Asyncio.gatherSettled(createTask(Checks::hang))),
                    () -> Asyncio.withTaskGroup(group -> group.createTask(Checks::hang)));
            for (Action wait : waits) {
                Task<?> task = createTask(wait);
                sleep(ZERO);

                task.cancel("enough");

                assertFails(CancelledError.class, task::await, "enough");
                assertFails(CancelledError.class, task::result, "enough");
            }
        });
    }

    @Test
    void aTaskCancelledBeforeItStartsNeverRuns() throws Exception {
        Virtual.run(() -> {
            Task<?> task = createTask(() -> tasks.add(currentTask()));

            task.cancel("early");

            assertFails(CancelledError.class, task::await, "early");
            assertEquals(List.of(), tasks);
        });
    }

    @Test
    void catchingExceptionDoesNotSwallowIt() throws Exception {
        Virtual.run(() -> {
            Task<String> task = createTask(() -> {
                try {
                    hang();
                    return "woken";
                } catch (Exception e) {
                    return "swallowed";
                }
            });
            sleep(ZERO);

            task.cancel();
            waitAll(List.of(task));

            assertTrue(task.isCancelled());
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 50})
    void cancellingOneOfACycleEndsThemAll(int size) throws Exception {
        Virtual.run(() -> {
            for (int i = 0; i < size; i++) {
                int next = (i + 1) % size;
                tasks.add(createTask(() -> await(tasks.get(next))));
            }

            assertCancellingTheFirstEndsAll();
        });
    }

    @Test
    void aCycleThroughGatherEndsToo() throws Exception {
        Virtual.run(() -> {
            tasks.add(createTask(() -> await(gather(tasks.get(1), tasks.get(2)))));
            tasks.add(createTask(() -> await(gather(tasks.get(0), tasks.get(1)))));
            tasks.add(createTask(Checks::hang));

            assertCancellingTheFirstEndsAll();
        });
    }

    @Test
    void aCancelledTaskThatThenClosesACycleEnds() throws Exception {
        Virtual.run(() -> {
            tasks.add(createTask(() -> await(tasks.get(1))));
            tasks.add(createTask(() -> {
                currentTask().cancel();
                await(tasks.get(0));
            }));

            waitAll(tasks);

            assertTrue(tasks.stream().allMatch(Task::isCancelled));
        });
    }

    @Test
    void aCancellationAimedAtAGatherWithinACycleEnds() throws Exception {
        Virtual.run(() -> {
            List<Future<?>> both = new ArrayList<>();
            tasks.add(createTask(() -> await(both.get(0))));
            tasks.add(createTask(() -> await(both.get(0))));
            both.add(gather(tasks));
            sleep(ZERO);

            both.get(0).cancel();
            waitAll(tasks);

            assertTrue(tasks.stream().allMatch(Task::isCancelled));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChainLongerThanAStackIsDeepIsCancelled(boolean throughGather) throws Exception {
        int length = TaskMode.CURRENT == TaskMode.PLATFORM ? 1000 : 30_000;
        Virtual.run(() -> {
            for (int i = 1; i < length; i++) {
                int next = i;
                tasks.add(createTask(() -> throughGather ? await(gather(tasks.get(next))) : await(tasks.get(next))));
            }
            tasks.add(createTask(Checks::hang));

            assertCancellingTheFirstEndsAll();
        });
    }

    @Test
    void soAreGathersNestedThatDeep() throws Exception {
        Virtual.run(() -> {
            Future<?> innermost = Asyncio.getRunningLoop().createFuture();
            Future<?> outermost = innermost;
            for (int i = 0; i < 100_000; i++) {
                outermost = gather(outermost);
            }

            assertTrue(outermost.cancel("deep"));

            assertTrue(innermost.isCancelled());
            assertFails(CancelledError.class, outermost::await, "deep");
        });
    }

    private void assertCancellingTheFirstEndsAll() {
        sleep(ZERO);
        assertTrue(tasks.get(0).cancel());
        waitAll(tasks);
        assertTrue(tasks.stream().allMatch(Task::isCancelled));
    }
}
