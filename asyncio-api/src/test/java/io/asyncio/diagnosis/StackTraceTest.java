package io.asyncio.diagnosis;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.gatherSettled;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static io.asyncio.Checks.assertContains;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.Task;
import io.asyncio.streams.Streams;
import io.asyncio.support.Virtual;
import io.asyncio.sync.AsyncLock;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class StackTraceTest {
    private static String top(Throwable failure) {
        return failure.getStackTrace()[0].getMethodName();
    }

    private static void fail() throws IOException {
        throw new IOException("disk full");
    }

    private static void collect(Future<?> future) throws Exception {
        await(future);
    }

    @Test
    void aFailureShowsWhereItWasThrownAndWhereItWasAwaited() throws Exception {
        Virtual.run(() -> {
            IOException failure = assertThrows(IOException.class, () -> collect(createTask(() -> fail())));
            assertEquals("fail", top(failure));
            assertEquals("awaited by task 'main'", failure.getSuppressed()[0].toString());
            assertEquals("collect", top(failure.getSuppressed()[0]));
        });
    }

    @Test
    void aFailureThatAFuturePassesOnKeepsItsOwnTrace() throws Exception {
        Virtual.run(() -> {
            IOException failure = assertThrows(IOException.class, () -> collect(gather(() -> fail())));

            assertEquals("fail", top(failure));
            assertEquals("awaited by task 'main'", failure.getSuppressed()[0].toString());
            assertEquals("collect", top(failure.getSuppressed()[0]));
        });
    }

    @Test
    void aPrintedNoteLeadsWithTheUsersLineThoughTheJdkMadeTheCall() {
        Action failing = () -> {
            throw new IllegalStateException("broken");
        };
        for (Function<Action, Future<?>> start :
                List.<Function<Action, Future<?>>>of(Asyncio::createTask, Asyncio::shield)) {
            StringWriter printed = new StringWriter();

            assertThrows(IllegalStateException.class, () -> Virtual.run(() -> joinAll(List.of(start.apply(failing)))))
                    .printStackTrace(new PrintWriter(printed));

            String firstFrame = printed.toString()
                    .lines()
                    .dropWhile(line -> !line.contains("awaited by task 'main'"))
                    .toList()
                    .get(1);
            assertContains(firstFrame, "StackTraceTest.joinAll");
        }
    }

    private static void joinAll(List<Future<?>> futures) {
        futures.forEach(Future::join);
    }

    @Test
    void aMisuseLeadsWithTheLineThatMadeIt() throws Exception {
        assertEquals(
                "releaseFreeLock",
                top(assertThrows(
                        IllegalStateException.class,
                        () -> Virtual.run(() -> collect(createTask(() -> releaseFreeLock()))))));
    }

    private static void releaseFreeLock() {
        new AsyncLock().release();
    }

    @Test
    void aTimeoutLeadsWithItsBlockAndItsCauseWithTheWait() throws Exception {
        TimeoutException timeout = assertThrows(TimeoutException.class, () -> Virtual.run(() -> limited()));
        assertEquals("limited", top(timeout));
        assertEquals("waitLong", top(timeout.getCause()));
    }

    private static void limited() throws TimeoutException {
        withTimeout(ofSeconds(1), () -> waitLong());
    }

    private static void waitLong() {
        sleep(ofHours(1));
    }

    @Test
    void aFailureFromTheLoopItselfLeadsWithTheAwait() throws Exception {
        Virtual.run(() -> {
            ConnectException refusal = assertThrows(ConnectException.class, () -> connect());
            assertEquals("connect", top(refusal));
            assertEquals("first thrown", refusal.getSuppressed()[0].toString());
        });
    }

    private static void connect() throws IOException {
        Streams.openConnection("127.0.0.1", 1).close();
    }

    @Test
    void aFailureThatManyAwaitDoesNotGrowWithThem() throws Exception {
        Virtual.run(() -> {
            Task<?> failing = createTask(() -> fail());
            await(gatherSettled(Stream.generate(() -> createTask(() -> collect(failing)))
                    .limit(100)
                    .toList()));
            assertEquals(8, failing.exception().getSuppressed().length);
        });
    }

    @Test
    void aCleanUpFailureThatManyCancelledTasksShareGetsOnlyAFewNotes() throws Exception {
        IOException shared = new IOException("shared");
        AutoCloseable failing = () -> {
            throw shared;
        };
        Virtual.run(() -> {
            for (int i = 0; i < 50; i++) {
                Task<?> task = Asyncio.createTask(() -> {
                    try (failing) {
                        Asyncio.sleep(Duration.ofDays(1));
                    }
                });
                Asyncio.sleep(Duration.ZERO);
                task.cancel();
                assertThrows(IOException.class, task::await);
            }
        });
        assertEquals(8, shared.getSuppressed().length);
    }
}
