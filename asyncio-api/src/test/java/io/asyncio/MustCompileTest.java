package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.ensureFuture;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.gatherSettled;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.race;
import static io.asyncio.Asyncio.shield;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.toThreadInterruptibly;
import static io.asyncio.Asyncio.uncancellable;
import static io.asyncio.Asyncio.waitFor;
import static io.asyncio.Asyncio.withTaskScope;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Asyncio.wrapFuture;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.streams.StreamReader;
import io.asyncio.sync.AsyncEvent;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.Select;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls that must compile, and must reach the overload that gives their value. A new overload can break either. */
final class MustCompileTest {
    private int runs;

    private int one() {
        return 1;
    }

    private void nothing() {
        runs++;
    }

    /** With its twin, a reference to it is inexact, as one to {@code readAll} is. */
    int overloaded() {
        return 1;
    }

    int overloaded(int given) {
        return given;
    }

    private String narrow(StreamReader reader) throws IOException, TimeoutException {
        Body<String, IOException> read = () -> uncancellable(() -> new AsyncLock().hold(reader::readUtf8Line));
        return withTimeout(ofSeconds(1), read);
    }

    @AsyncTest
    void bodiesWithAValue() throws Exception {
        EventLoop loop = getRunningLoop();
        Task<Integer> task = createTask(this::one);
        Awaitable<Integer> variable = () -> 1;
        List<Awaitable<Integer>> bodies = List.of(this::one, () -> 1);
        List<Future<Integer>> futures = List.of(
                createTask(() -> one()),
                createTask(variable),
                createTask(task),
                createTask(() -> {
                    return 1;
                }),
                shield(this::one),
                shield(this::overloaded),
                shield(() -> one()),
                shield(task),
                ensureFuture(this::one),
                ensureFuture(this::overloaded),
                ensureFuture(() -> one()),
                ensureFuture(task),
                loop.runInExecutor(null, this::one),
                loop.runInExecutor(null, this::overloaded),
                loop.runInExecutor(null, () -> one()));
        List<Future<List<Integer>>> gathers = List.of(
                gather(() -> one(), () -> 1),
                gather(this::one, task),
                gather(this::overloaded, this::overloaded),
                gather(bodies),
                gather(List.of(task, task)),
                gather(
                        new Awaitable<Integer>() {
                            @Override
                            public Integer await() {
                                return 1;
                            }
                        },
                        variable));
        List<Integer> values = List.of(
                await(() -> one()),
                await(this::overloaded),
                await(task),
                waitFor(this::one, null),
                waitFor(task, null),
                withTimeout(null, variable),
                withTimeout(null, task),
                withTimeout(null, () -> one()),
                withTimeout(null, this::one),
                toThread(this::one),
                toThread(() -> one()),
                toThreadInterruptibly(this::one),
                uncancellable(this::one),
                race(this::one, () -> 1),
                race(bodies),
                withTaskScope(group -> one()),
                new TaskGroup().run(this::one),
                new AsyncLock().hold(this::one),
                new Context().run(() -> one()),
                await(gatherSettled(this::overloaded, task)).get(0).result(),
                new Select<Integer>()
                        .onDone(task, value -> value)
                        .onTimeout(ofSeconds(1), this::one)
                        .await());

        assertEquals(Set.of(1), Set.copyOf(await(gather(futures))));
        assertEquals(Set.of(List.of(1, 1)), Set.copyOf(await(gather(gathers))));
        assertEquals(Set.of(1), Set.copyOf(values));
        assertEquals(List.of(), await(gather()));
        StreamReader ended = new StreamReader();
        ended.feedEof();
        assertNull(narrow(ended));
    }

    @AsyncTest
    void bodiesWithNone() throws Exception {
        EventLoop loop = getRunningLoop();
        Action variable = this::nothing;
        AsyncQueue<Integer> queue = new AsyncQueue<>();
        queue.put(1);

        await(gather(() -> nothing(), this::nothing, variable));
        await(gather(List.of(variable)));
        await(gatherSettled(() -> nothing(), this::one));
        await(gather(
                shield(this::nothing), shield(() -> nothing()), ensureFuture(this::nothing), createTask(variable)));
        await(loop.runInExecutor(null, this::nothing));
        await(loop.runInExecutor(null, () -> nothing()));
        race(this::nothing, Checks::hang);
        toThreadInterruptibly(this::nothing);
        uncancellable(() -> nothing());
        waitFor(variable, null);
        withTimeout(null, variable);
        withTaskScope(group -> {
            nothing();
        });
        new Select<Void>()
                .onGet(queue, item -> {
                    nothing();
                })
                .onSet(new AsyncEvent(), () -> nothing())
                .onTimeout(ofSeconds(1), this::nothing)
                .await();
        AsyncSequence.of(List.of(1)).forEach(item -> nothing());

        assertEquals(19, runs);
    }

    /** As Lettuce's {@code RedisFuture} is. */
    interface StageAndFuture<T> extends CompletionStage<T>, java.util.concurrent.Future<T> {}

    @AsyncTest
    @SuppressWarnings("unchecked")
    void foreignFutures() throws Exception {
        CompletableFuture<Integer> plain = CompletableFuture.completedFuture(1);
        CompletionStage<Integer> stage = plain;
        java.util.concurrent.Future<Integer> jdk = plain;
        StageAndFuture<Integer> both = (StageAndFuture<Integer>) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StageAndFuture.class},
                (proxy, method, arguments) -> method.invoke(plain, arguments));
        Step<CompletableFuture<Integer>, Integer> reference = Asyncio::await;

        List<Integer> values = List.of(
                await(plain),
                await(stage),
                await(jdk),
                await(both),
                reference.apply(plain),
                waitFor(plain, null),
                waitFor(stage, null),
                waitFor(jdk, null),
                waitFor(both, null),
                await(wrapFuture(plain)),
                await(wrapFuture(jdk)),
                await(wrapFuture(both)),
                await(shield(both)));

        assertEquals(Set.of(1), Set.copyOf(values));
    }

    @Test
    void whatOnlyMakesAFutureIsMarkedForErrorProne() {
        List<String> unmarked = Stream.of(Asyncio.class.getMethods())
                .filter(method -> method.getReturnType() == Future.class
                        && !method.getName().equals("ensureFuture"))
                .filter(method -> !method.isAnnotationPresent(CheckReturnValue.class))
                .map(Object::toString)
                .toList();

        assertEquals(List.of(), unmarked);
    }
}
