package io.asyncio;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Checks.assertFails;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.asyncio.support.Virtual;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class ContextTest {
    private final ContextVar<String> user = new ContextVar<>("user", "nobody");
    private final ContextVar<String> request = new ContextVar<>("request");

    @Test
    void anUnsetVariableGivesTheFallbackOrTheDefaultOrThrows() {
        assertEquals("fallback", user.get("fallback"));
        assertEquals("nobody", user.get());
        assertFails(NoSuchElementException.class, request::get, "'request'", "get(fallback)");
    }

    @Test
    void aTokenRestoresWhatWasBeforeAndNothingElse() {
        new Context().run(() -> {
            ContextVar.Token first = request.set("a");
            user.set("ann");
            try (ContextVar.Token second = request.set(null)) {
                assertNull(request.get());
            }
            assertEquals("a", request.get());

            request.reset(first);

            assertFalse(Context.copyCurrent().contains(request));
            assertEquals("ann", user.get());
        });
    }

    @Test
    void aTokenServesOnceForItsOwnVariableAndContext() {
        new Context().run(() -> {
            ContextVar.Token token = user.set("ann");

            assertFails(IllegalArgumentException.class, () -> request.reset(token), "'user'", "'request'");
            assertFails(IllegalArgumentException.class, () -> new Context().run(token::close), "another context");
            token.close();
            assertFails(IllegalStateException.class, token::close, "already used");
        });
    }

    @Test
    void aContextKeepsItsChangesFromTheCallerAndFromItsCopies() {
        Context context = new Context();
        context.run(() -> user.set("ann"));
        Context copy = context.copy();

        context.run(() -> user.set("bob"));

        assertEquals(List.of("nobody", "bob", "ann"), List.of(user.get(), context.get(user), copy.get(user)));
    }

    @Test
    void aContextEnteredByATaskStaysWithItAcrossASuspension() throws Exception {
        Virtual.run(() -> {
            Task<String> other = createTask(() -> user.get());

            new Context().run(() -> {
                user.set("ann");
                assertEquals("nobody", await(other));
                assertEquals("ann", user.get());
            });

            assertEquals("nobody", user.get());
        });
    }

    @Test
    void aGivenContextIsUsedItselfAndNotCopied() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            Context shared = new Context();
            Action append = () -> user.set(user.get("") + "x");

            Handle handle = loop.callSoon(append, shared);
            loop.callSoonThreadsafe(append, shared);
            loop.callLater(ZERO, append, shared);
            Task<Void> task = createTask(append, TaskOptions.DEFAULT.withContext(shared));
            task.addDoneCallback(done -> append.run(), shared);
            sleep(ofMillis(1));

            assertEquals("xxxxx", shared.get(user));
            assertEquals(List.of(shared, shared), List.of(handle.context(), task.context()));
            assertEquals("nobody", user.get());
        });
    }

    @Test
    @Tag("H1")
    void toThreadCarriesACopyAndRunInExecutorNothing() throws Exception {
        Virtual.run(() -> {
            user.set("ann");

            assertEquals("ann", toThread(() -> {
                String seen = user.get();
                user.set("worker");
                return seen;
            }));

            assertEquals("ann", user.get());
            assertEquals("nobody", await(getRunningLoop().runInExecutor(null, user::get)));
        });
    }

    @Test
    void workFromAnotherThreadCarriesThatThreadsContext() throws Exception {
        Virtual.run(() -> {
            EventLoop loop = getRunningLoop();
            List<String> seen = new ArrayList<>();

            toThread(() -> {
                user.set("worker");
                loop.callSoonThreadsafe(() -> seen.add(user.get()));
                Asyncio.runCoroutineThreadsafe(() -> seen.add(user.get()), loop).get();
            });

            assertEquals(List.of("worker", "worker"), seen);
        });
    }

    @Test
    void aRunStartsFromACopyOfItsCallersContext() throws Exception {
        new Context().run(() -> {
            user.set("caller");
            Virtual.run(() -> {
                assertEquals("caller", user.get());
                user.set("main");
            });
            assertEquals("caller", user.get());
        });
    }

    @Test
    void aContextGivesNullForAVariableWithNoValueAndNoDefault() {
        assertNull(Context.copyCurrent().get(new ContextVar<String>("unset")));
        assertEquals("usual", Context.copyCurrent().get(new ContextVar<>("unset", "usual")));
    }
}
