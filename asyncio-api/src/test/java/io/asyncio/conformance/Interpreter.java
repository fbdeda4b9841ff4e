package io.asyncio.conformance;

import static io.asyncio.conformance.Outcomes.show;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.LoopTime;
import io.asyncio.Task;
import io.asyncio.TaskGroup;
import io.asyncio.Timeout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One execution of one program, on the public API alone. It mirrors {@code Run} in src/test/conformance/oracle.py. */
final class Interpreter {
    private static final int SWEEPS = 20;

    /** The lexically innermost task group and timeout. */
    record Scope(TaskGroup group, Timeout timeout) {}

    interface Op {
        Object apply(Step step, Scope scope) throws Exception;
    }

    interface VoidOp {
        void apply(Step step, Scope scope) throws Exception;
    }

    private record Definition(Op op, boolean letsFailureOut) {}

    /** A step named a slot, or needs an enclosing scope, that does not exist. */
    static final class UnsetException extends RuntimeException {}

    final EventLoop loop;
    private final LoopTime start;
    private final Map<String, Definition> definitions = new HashMap<>();
    private final Map<String, Future<?>> slots = new TreeMap<>();
    private final List<Task<?>> tasks = new ArrayList<>();
    private final List<String> trace = new ArrayList<>();
    private boolean finished;
    private List<String> beforeDeparture;

    boolean departedAsDocumented;

    /** @param whole false if it is only the part before a documented departure */
    record Trace(List<String> lines, boolean whole) {}

    private Interpreter(EventLoop loop) {
        this.loop = loop;
        this.start = loop.time();
    }

    static Trace traceOf(List<Step> program, LoopUnderTest host) throws Exception {
        Interpreter run = new Interpreter(host.loop());
        new TaskOps(run).define();
        new SyncOps(run).define();
        new ReaderOps(run).define();
        run.checkKnown(program);

        host.onLoop(() -> run.begin(program));
        for (int sweep = 0; sweep < SWEEPS && !run.finished; sweep++) {
            host.runUntilIdle();
            host.onLoop(run::sweep);
        }
        return run.departedAsDocumented
                ? new Trace(run.beforeDeparture, false)
                : new Trace(List.copyOf(run.trace), true);
    }

    void depart() {
        if (beforeDeparture == null) {
            beforeDeparture = List.copyOf(trace);
            note("departure", "");
        }
    }

    /** Before the run, because a program could catch the complaint or never reach the step. */
    private void checkKnown(List<Step> steps) {
        for (Step step : steps) {
            if (!definitions.containsKey(step.op())) {
                throw new IllegalArgumentException("Step " + step.number() + " has the unknown op " + step.op());
            }
            checkKnown(step.children());
        }
    }

    private void begin(List<Step> program) {
        loop.setExceptionHandler((unused, report) -> {
            if (!report.message().contains("never retrieved")) {
                note("handler", show(report.exception()));
            }
        });
        List.of("f0", "f1", "f2").forEach(slot -> keep(slot, loop.createFuture()));
        keepTask("main", loop.createTask(() -> block(program, new Scope(null, null), 0)));
    }

    private void sweep() {
        List<Task<?>> pending = tasks.stream().filter(task -> !task.isDone()).toList();
        note("idle", String.valueOf(pending.size()));
        pending.forEach(Task::cancel);
        if (pending.isEmpty()) {
            finished = true;
            slots.forEach((slot, future) -> note(slot, Outcomes.state(future)));
        }
    }

    /** Defines a step that cannot suspend, and swallows its failure. */
    void plain(String name, Op op) {
        definitions.put(name, new Definition(op, false));
    }

    void plainVoid(String name, VoidOp op) {
        plain(name, givingNull(op));
    }

    /** Defines a step whose failure propagates: one that can suspend, or {@code raise}. */
    void propagating(String name, Op op) {
        definitions.put(name, new Definition(op, true));
    }

    void propagatingVoid(String name, VoidOp op) {
        propagating(name, givingNull(op));
    }

    private static Op givingNull(VoidOp op) {
        return (step, scope) -> {
            op.apply(step, scope);
            return null;
        };
    }

    Object block(List<Step> steps, Scope scope, Object result) throws Exception {
        block(steps, scope);
        return result;
    }

    void block(List<Step> steps, Scope scope) throws Exception {
        for (Step step : steps) {
            Definition definition = definitions.get(step.op());
            try {
                note(step.number(), show(definition.op.apply(step, scope)));
            } catch (UnsetException unset) {
                note(step.number(), "unset");
            } catch (Throwable failure) {
                note(step.number(), "!" + show(failure));
                if (definition.letsFailureOut) {
                    throw failure;
                }
            }
        }
    }

    void note(Object subject, String text) {
        trace.add(loop.time().since(start).toMillis() + " " + subject + " " + text);
    }

    void keep(String slot, Future<?> future) {
        slots.put(slot, future);
    }

    void keepTask(String slot, Task<?> task) {
        keep(slot, task);
        tasks.add(task);
    }

    @SuppressWarnings("unchecked") // Only f0, f1 and f2 are ever given a result, and they take any.
    Future<Object> future(String slot) {
        return (Future<Object>) required(slots.get(slot));
    }

    List<Future<Object>> futures(List<String> names) {
        return names.stream().map(this::future).toList();
    }

    static <T> T required(T value) {
        if (value == null) {
            throw new UnsetException();
        }
        return value;
    }
}
