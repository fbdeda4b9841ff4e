package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.waitAll;
import static io.asyncio.Asyncio.waitAny;
import static io.asyncio.Asyncio.waitFor;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.asyncio.support.ChildJvm;
import io.asyncio.support.Virtual;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** What one task must not leave to another, to a long-lived future, or to the JVM. */
final class LeftoversTest {
    /** Gives the outcome of {@code reply}, having also waited for something that never ends. */
    private interface Race {
        void run(Future<Object> reply, Future<Object> forever, CompletableFuture<Object> foreign) throws Exception;
    }

    private static final Map<String, Race> RACES = Map.of(
            "asCompleted",
                    (reply, forever, foreign) -> await(Asyncio.asCompleted(List.of(reply, forever), ofHours(1))
                            .iterator()
                            .next()),
            "waitAny", (reply, forever, foreign) -> waitAny(List.of(reply, forever)),
            "a failed gather",
                    (reply, forever, foreign) -> assertThrows(
                            IOException.class,
                            () -> await(gather(reply, forever, () -> {
                                throw new IOException();
                            }))),
            "an abandoned gather", (reply, forever, foreign) -> waitAll(List.of(gather(reply, forever)), ofSeconds(1)),
            "a gather that is never awaited",
                    (reply, forever, foreign) ->
                            assertFalse(gather(reply, forever).isDone()),
            "an abandoned shield", (reply, forever, foreign) -> waitAny(List.of(reply, Asyncio.shield(forever))),
            "a cancelled shield",
                    (reply, forever, foreign) -> assertThrows(
                            TimeoutException.class,
                            () -> waitFor(Asyncio.shield(gather(reply, forever)), ofSeconds(1))),
            "a wrapped stage",
                    (reply, forever, foreign) ->
                            waitAll(List.of(gather(reply, Asyncio.wrapFuture(foreign))), ofSeconds(1)));

    @Test
    void aCombinatorThatIsOverOrAbandonedLeavesNothingOfItsRequestOnALongLivedFuture() throws Exception {
        Virtual.run(() -> {
            for (var race : RACES.entrySet()) {
                Future<Object> forever = getRunningLoop().createFuture();
                CompletableFuture<Object> foreign = new CompletableFuture<>();
                List<WeakReference<Object>> replies = new ArrayList<>();
                for (int i = 0; i < 20; i++) {
                    await(createTask(() -> {
                        Task<Object> reply = createTask(Object::new);
                        race.getValue().run(reply, forever, foreign);
                        replies.add(new WeakReference<>(await(reply)));
                        return await(reply);
                    }));
                }
                sleep(ZERO);

                assertTrue(stillHeld(replies) <= 1, race.getKey());
                assertTrue(foreign.getNumberOfDependents() <= 1, race.getKey());
                assertFalse(forever.isDone());
            }
        });
    }

    private static long stillHeld(List<WeakReference<Object>> references) {
        long held = references.size();
        for (int i = 0; i < 5 && held > 1; i++) {
            System.gc();
            held = references.stream().filter(each -> !each.refersTo(null)).count();
        }
        return held;
    }

    @Test
    void aCombinatorThatIsAwaitedAgainOrOnlyHasACallbackOutlastsACollection() throws Exception {
        Virtual.run(() -> {
            Future<Integer> part = getRunningLoop().createFuture();
            CompletableFuture<Integer> foreign = new CompletableFuture<>();
            List<Object> results = new ArrayList<>();
            for (Supplier<Future<?>> maker : List.<Supplier<Future<?>>>of(
                    () -> gather(part),
                    () -> Asyncio.shield(part),
                    () -> Asyncio.wrapFuture(foreign),
                    () -> Asyncio.wrapFuture(foreign))) {
                await(createTask(() -> {
                    Future<?> made = maker.get();
                    waitAll(List.of(made), ofSeconds(1));
                    made.addDoneCallback(done -> results.add(done.result()));
                }));
            }

            System.gc();
            part.setResult(1);
            sleep(ofSeconds(1));
            foreign.complete(2);
            sleep(ofSeconds(1));

            assertEquals(List.of(List.of(1), 1, 2, 2), results);
        });
    }

    @Test
    void aWorkerInheritsNoThreadLocalAndHasTheClassLoaderOfTheTaskThatItWorksFor() throws Exception {
        InheritableThreadLocal<Integer> user = new InheritableThreadLocal<>();
        Virtual.run(() -> {
            for (int i = 0; i < 40; i++) {
                int number = i;
                await(createTask(() -> {
                    ClassLoader own = new ClassLoader() {};
                    user.set(number);
                    Thread.currentThread().setContextClassLoader(own);

                    assertNull(toThread(() -> user.get()));
                    Thread worker = toThread(() -> {
                        assertSame(own, Thread.currentThread().getContextClassLoader());
                        return Thread.currentThread();
                    });
                    assertNotSame(own, worker.getContextClassLoader());
                }));
            }
        });
    }

    @Test
    void aUsersOwnExecutorKeepsItsClassLoader() throws Exception {
        ClassLoader plugins = new ClassLoader() {};
        Executor own = work -> {
            Thread thread = new Thread(work);
            thread.setContextClassLoader(plugins);
            thread.start();
        };
        Virtual.run(() -> assertSame(
                plugins,
                await(getRunningLoop()
                        .runInExecutor(own, () -> Thread.currentThread().getContextClassLoader()))));
    }

    @Test
    void foreignFuturesThatAreEqualKeepTheirOwnResults() throws Exception {
        class Alike extends CompletableFuture<Integer> {
            @Override
            public boolean equals(Object other) {
                return other instanceof Alike;
            }

            @Override
            public int hashCode() {
                return 0;
            }
        }
        List<Alike> both = List.of(new Alike(), new Alike());
        Virtual.run(() -> {
            Future<List<Integer>> results = gather(Asyncio.wrapFuture(both.get(0)), Asyncio.wrapFuture(both.get(1)));
            both.get(0).complete(0);
            both.get(1).complete(1);
            assertEquals(List.of(0, 1), await(results));
        });
    }

    public static final class OneRun implements Callable<Object> {
        @Override
        public Object call() throws Exception {
            ContextVar<Integer> variable = new ContextVar<>("read off the loop", 0);
            Virtual.run(() -> toThread(() -> variable.get()));
            return new Context().run(() -> variable.get());
        }
    }

    static final class Undeploys {
        public static void main(String[] arguments) throws Exception {
            WeakReference<Object> loader = runInOwnLoader();
            org.awaitility.Awaitility.await().until(() -> {
                System.gc();
                return loader.refersTo(null);
            });
        }

        private static WeakReference<Object> runInOwnLoader() throws Exception {
            List<URL> path = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                path.add(Path.of(entry).toUri().toURL());
            }
            try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                ((Callable<?>) loader.loadClass(OneRun.class.getName())
                                .getConstructor()
                                .newInstance())
                        .call();
                return new WeakReference<>(loader);
            }
        }
    }

    @Test
    void aRunPinsNoClassLoaderThoughItsCallerLivesOn() throws Exception {
        try (ChildJvm child = ChildJvm.start(List.of(), Undeploys.class)) {
            assertEquals(0, child.awaitExit(), child.output());
        }
    }
}
