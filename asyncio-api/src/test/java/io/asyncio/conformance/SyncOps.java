package io.asyncio.conformance;

import io.asyncio.sync.AsyncBarrier;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncEvent;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.AsyncSemaphore;
import io.asyncio.sync.Holdable;
import java.util.Map;

/** The steps for locks, conditions, events, barriers and queues. */
final class SyncOps {
    private final Interpreter run;
    private final AsyncEvent event = new AsyncEvent();
    private final AsyncBarrier barrier = new AsyncBarrier(3);
    private final AsyncCondition condition = new AsyncCondition();
    private final Map<String, Holdable> locks = Map.of(
            "lock",
            new AsyncLock(),
            "semaphore",
            new AsyncSemaphore(2),
            "bounded",
            AsyncSemaphore.bounded(1),
            "condition",
            condition);
    private final Map<String, AsyncQueue<Integer>> queues = Map.of(
            "fifo",
            new AsyncQueue<>(),
            "one",
            new AsyncQueue<>(1),
            "lifo",
            AsyncQueue.lifo(2),
            "priority",
            AsyncQueue.<Integer>priority(3));

    SyncOps(Interpreter run) {
        this.run = run;
    }

    void define() {
        run.propagatingVoid("holding", (step, scope) -> lock(step).hold(() -> run.block(step.block(1), scope)));
        run.propagatingVoid("acquire", (step, scope) -> lock(step).acquire());
        run.plainVoid("release", (step, scope) -> lock(step).release());
        run.plain("locked", (step, scope) -> lock(step).isLocked());

        run.propagatingVoid("condition_wait", (step, scope) -> condition.await());
        run.plainVoid("notify", (step, scope) -> {
            if (step.isNull(0)) {
                condition.signalAll();
            } else {
                condition.signal(step.integer(0));
            }
        });

        run.propagatingVoid("event_wait", (step, scope) -> event.await());
        run.plainVoid("event_set", (step, scope) -> event.set());
        run.plainVoid("event_clear", (step, scope) -> event.clear());

        run.propagating("barrier_wait", (step, scope) -> barrier.await());
        run.propagatingVoid("barrier_reset", (step, scope) -> barrier.reset());
        run.propagatingVoid("barrier_abort", (step, scope) -> barrier.abort());

        run.propagatingVoid("put", (step, scope) -> queue(step).put(step.integer(1)));
        run.propagating("get", (step, scope) -> queue(step).get());
        run.propagatingVoid("join", (step, scope) -> queue(step).join());
        run.plainVoid("put_nowait", (step, scope) -> queue(step).putNowait(step.integer(1)));
        run.plain("get_nowait", (step, scope) -> queue(step).getNowait());
        run.plainVoid("task_done", (step, scope) -> queue(step).taskDone());
        run.plainVoid("shutdown", (step, scope) -> queue(step).shutdown(step.flag(1)));
    }

    private Holdable lock(Step step) {
        return locks.get(step.text(0));
    }

    private AsyncQueue<Integer> queue(Step step) {
        return queues.get(step.text(0));
    }
}
