package io.asyncio.conformance;

import static io.asyncio.conformance.Interpreter.required;

import io.asyncio.Asyncio;
import io.asyncio.Awaitable;
import io.asyncio.CancelledError;
import io.asyncio.ContextVar;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.Handle;
import io.asyncio.TaskGroup;
import io.asyncio.TaskOptions;
import io.asyncio.Timeout;
import io.asyncio.WaitResult;
import io.asyncio.conformance.Interpreter.Scope;
import io.asyncio.conformance.Outcomes.BoomException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The steps for control flow, callbacks, futures, tasks, combinators, timeouts, groups and context variables. */
final class TaskOps {
    private static final Map<String, Class<?>> CATCHES = Map.of(
            "cancel", CancelledError.class, "error", Exception.class, "any", Throwable.class, "none", Void.class);
    private static final TaskOptions EAGER = TaskOptions.DEFAULT.withEagerStart(true);

    private final Interpreter run;
    private final EventLoop loop;
    private final Map<String, Handle> handles = new HashMap<>();
    private final ContextVar<Integer> variable = new ContextVar<>("var", null);

    TaskOps(Interpreter run) {
        this.run = run;
        this.loop = run.loop;
    }

    void define() {
        defineControlFlow();
        defineCallbacksAndFutures();
        defineTasks();
        defineCombinators();
        defineTimeoutsAndGroups();
        run.plainVoid("var_set", (step, scope) -> variable.set(step.number()));
        run.plain("var_get", (step, scope) -> variable.get());
    }

    private void defineControlFlow() {
        run.plain("log", (step, scope) -> null);
        run.propagating("raise", (step, scope) -> {
            throw new BoomException(step.number());
        });
        run.propagatingVoid("try", this::attempt);
        run.propagatingVoid("repeat", (step, scope) -> {
            for (int i = 0; i < step.integer(0); i++) {
                run.block(step.block(1), scope);
            }
        });
    }

    private void attempt(Step step, Scope scope) throws Exception {
        try {
            run.block(step.block(0), scope);
        } catch (Throwable failure) {
            if (!CATCHES.get(step.text(1)).isInstance(failure)) {
                throw failure;
            }
            run.block(step.block(2), scope);
        } finally {
            run.block(step.block(3), scope);
        }
    }

    private void defineCallbacksAndFutures() {
        run.plainVoid(
                "call_soon",
                (step, scope) -> handles.put(step.text(0), loop.callSoon(() -> run.block(step.block(1), scope))));
        run.plainVoid(
                "call_later",
                (step, scope) -> handles.put(
                        step.text(0), loop.callLater(step.delay(1), () -> run.block(step.block(2), scope))));
        run.plainVoid(
                "cancel_handle",
                (step, scope) -> required(handles.get(step.text(0))).cancel());
        run.plainVoid("on_done", (step, scope) -> named(step).addDoneCallback(done -> run.block(step.block(1), scope)));
        run.plainVoid("set_result", (step, scope) -> named(step).setResult(step.number()));
        run.plainVoid("set_exception", (step, scope) -> named(step).setException(new BoomException(step.number())));
        run.plain("result", (step, scope) -> named(step).result());
        run.plain("state", (step, scope) -> Outcomes.state(named(step)));
        run.plain("cancel", (step, scope) -> named(step).cancel());
    }

    private void defineTasks() {
        run.plainVoid("spawn", (step, scope) -> run.keepTask(step.text(0), loop.createTask(body(step, scope))));
        run.plainVoid(
                "spawn_eager", (step, scope) -> run.keepTask(step.text(0), loop.createTask(body(step, scope), EAGER)));
        run.plain("cancelling", (step, scope) -> required(Asyncio.currentTask()).cancelling());
        run.plain("uncancel", (step, scope) -> required(Asyncio.currentTask()).uncancel());
        run.propagatingVoid("sleep", (step, scope) -> Asyncio.sleep(step.delay(0)));
        run.propagating("await", (step, scope) -> Asyncio.await(named(step)));
    }

    private void defineCombinators() {
        run.plainVoid("gather", (step, scope) -> {
            List<Future<Object>> parts = run.futures(step.texts(1));
            run.keep(step.text(0), step.flag(2) ? Asyncio.gatherSettled(parts) : Asyncio.gather(parts));
        });
        run.plainVoid("shield", (step, scope) -> run.keep(step.text(0), Asyncio.shield(run.future(step.text(1)))));
        run.propagating("wait", (step, scope) -> {
            WaitResult<Future<Object>> result = waitOn(run.futures(step.texts(0)), step);
            return step.texts(0).stream()
                    .filter(slot -> result.done().contains(run.future(slot)))
                    .toList();
        });
        run.propagatingVoid("as_completed", (step, scope) -> {
            List<Future<Object>> pending = run.futures(step.texts(0)).stream()
                    .filter(part -> !part.isDone())
                    .toList();
            for (Awaitable<Object> next : Asyncio.<Object>asCompleted(pending, step.delay(1))) {
                run.note(step.number(), "next " + Outcomes.show(Asyncio.await(next)));
            }
        });
    }

    private static WaitResult<Future<Object>> waitOn(List<Future<Object>> futures, Step step) {
        return switch (step.text(1)) {
            case "FIRST_COMPLETED" -> Asyncio.waitAny(futures, step.delay(2));
            case "FIRST_EXCEPTION" -> Asyncio.waitFirstException(futures, step.delay(2));
            case "ALL_COMPLETED" -> Asyncio.waitAll(futures, step.delay(2));
            default -> throw new AssertionError(step.text(1));
        };
    }

    private void defineTimeoutsAndGroups() {
        run.propagating("wait_for", (step, scope) -> Asyncio.waitFor(body(step, scope), step.delay(0)));
        run.propagating("wait_for_future", (step, scope) -> Asyncio.waitFor(run.future(step.text(1)), step.delay(0)));
        run.propagating("timeout", (step, scope) -> {
            Timeout timeout = Timeout.after(step.delay(0));
            timeout.run(() -> run.block(step.block(1), new Scope(scope.group(), timeout)));
            return timeout.isExpired();
        });
        run.plainVoid(
                "reschedule",
                (step, scope) -> required(scope.timeout())
                        .reschedule(step.isNull(0) ? null : loop.time().plus(step.delay(0))));
        run.propagatingVoid(
                "group",
                (step, scope) ->
                        Asyncio.withTaskGroup(group -> run.block(step.block(0), new Scope(group, scope.timeout()))));
        run.plainVoid("group_spawn", (step, scope) -> {
            TaskGroup group = required(scope.group());
            run.keepTask(step.text(0), group.createTask(body(step, scope)));
        });
    }

    private Future<Object> named(Step step) {
        return run.future(step.text(0));
    }

    /** The step's block as a coroutine, whose result is the step's number. */
    private Awaitable<Object> body(Step step, Scope scope) {
        return () -> run.block(step.block(1), scope, step.number());
    }
}
