package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.currentTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Checks.assertFails;
import static io.asyncio.Checks.hang;
import static io.asyncio.Checks.throwing;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.Virtual;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TaskGroupTest {
    private final TaskGroup group = new TaskGroup();
    private final List<Task<?>> children = new ArrayList<>();

    @Test
    void runReturnsTheValueOfItsBodyOnceTheChildrenAreDone() throws Exception {
        Virtual.run(() -> {
            assertEquals("value", group.run(() -> {
                group.createTask(() -> sleep(ofMillis(5)));
                return "value";
            }));
            assertEquals(5, Virtual.millis());
        });
    }

    @Test
    void aChildCanCancelTheBodyAndItsSiblingsWithoutAnError() throws Exception {
        Virtual.run(() -> {
            assertNull(group.run(() -> {
                children.add(group.createTask(Checks::hang));
                group.createTask(group::cancel);
                hang();
                return "never";
            }));

            assertTrue(children.get(0).isCancelled());
            assertUndisturbed();
        });
    }

    @Test
    void aCallbackCanCancelItWhileItWaitsForItsChildren() throws Exception {
        Virtual.run(() -> {
            getRunningLoop().callLater(ofMillis(5), group::cancel);

            group.run(() -> {
                group.createTask(Checks::hang);
            });

            assertEquals(5, Virtual.millis());
            assertUndisturbed();
        });
    }

    @Test
    void anEagerChildCanCancelIt() throws Exception {
        Virtual.run(() -> {
            group.run(() -> children.add(group.createTask(
                    () -> {
                        group.cancel();
                        hang();
                    },
                    TaskOptions.DEFAULT.withEagerStart(true))));

            assertTrue(children.get(0).isCancelled());
            assertUndisturbed();
        });
    }

    @Test
    void cancelledBeforeItRunsItEndsAtTheFirstSuspensionAndAfterwardsCancelDoesNothing() throws Exception {
        Virtual.run(() -> {
            group.cancel();
            group.run(Checks::hang);
            group.cancel();

            assertUndisturbed();
        });
    }

    @Test
    void aBodyThatCancelsAndReturnsLeavesNoCancellationBehind() throws Exception {
        Virtual.run(() -> {
            withTaskGroup(TaskGroup::cancel);

            assertUndisturbed();
        });
    }

    @Test
    void norDoesOneInTheCleanUpOfACancelledTask() throws Exception {
        Virtual.run(() -> {
            currentTask().cancel();
            assertThrows(CancelledError.class, Checks::hang);

            withTaskGroup(TaskGroup::cancel);

            assertEquals(1, await(createTask(() -> 1)));
            assertEquals(1, currentTask().cancelling());
        });
    }

    @Test
    void cancelDoesNotSwallowACancellationFromOutside() throws Exception {
        Virtual.run(() -> {
            Task<?> parent = createTask(() -> group.run(() -> {
                group.createTask(Checks::hang);
                hang();
            }));
            sleep(ZERO);

            group.cancel();
            parent.cancel();

            assertThrows(CancelledError.class, parent::await);
        });
    }

    @Test
    void norOneThatWasOnItsWayWhenTheGroupBegan() throws Exception {
        Virtual.run(() -> {
            Task<?> parent = createTask(() -> {
                currentTask().cancel();
                group.run(() -> {
                    group.cancel();
                    hang();
                });
            });

            assertThrows(CancelledError.class, parent::await);
        });
    }

    @Test
    void cancelDoesNotSwallowAFailureInAChildsCleanUp() throws Exception {
        Virtual.run(() -> {
            IOException failure = new IOException();

            ExceptionGroup thrown = assertThrows(
                    ExceptionGroup.class,
                    () -> group.run(() -> {
                        group.createTask(() -> {
                            try {
                                hang();
                            } finally {
                                throwing(failure).run();
                            }
                        });
                        sleep(ZERO);
                        group.cancel();
                        assertFails(IllegalStateException.class, () -> group.createTask(() -> 1), "is cancelling");
                    }));

            assertEquals(List.of(failure), thrown.exceptions());
            assertUndisturbed();
        });
    }

    private static void assertUndisturbed() {
        assertEquals(0, currentTask().cancelling());
        sleep(ofMillis(1));
    }
}
