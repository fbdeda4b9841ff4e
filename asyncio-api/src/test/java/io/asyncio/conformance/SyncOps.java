package io.asyncio.conformance;

import io.asyncio.Asyncio;
import io.asyncio.Task;
import io.asyncio.sync.AsyncBarrier;
import io.asyncio.sync.AsyncCondition;
import io.asyncio.sync.AsyncEvent;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.AsyncSemaphore;
import io.asyncio.sync.Holdable;
import java.util.HashMap;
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

    private final Map<Holdable, Task<?>> holders = new HashMap<>();

    SyncOps(Interpreter run) {
        this.run = run;
    }

    void define() {
        run.propagatingVoid("holding", (step, scope) -> {
            checkRelock(step);
            lock(step).hold(() -> {
                holders.put(lock(step), Asyncio.currentTask());
                try {
                    run.block(step.block(1), scope);
                } finally {
                    holders.remove(lock(step));
                }
            });
        });
        run.propagatingVoid("acquire", (step, scope) -> {
            checkRelock(step);
            lock(step).acquire();
            holders.put(lock(step), Asyncio.currentTask());
        });
        run.plainVoid("release", (step, scope) -> {
            holders.remove(lock(step));
            lock(step).release();
        });
        run.plain("locked", (step, scope) -> lock(step).isLocked());

        run.propagatingVoid("condition_wait", (step, scope) -> {
            boolean held = condition.isLocked();
            holders.remove(condition);
            try {
                condition.await();
            } finally {
                if (held) {
                    holders.put(condition, Asyncio.currentTask());
                }
            }
        });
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

    /** The one departure that a scenario can meet: where CPython's task would wait for itself, ours gets an error. */
    private void checkRelock(Step step) {
        Holdable lock = lock(step);
        if (!(lock instanceof AsyncSemaphore) && holders.get(lock) == Asyncio.currentTask()) {
            run.depart();
            try {
                lock.acquire();
            } catch (IllegalStateException refused) {
                run.departedAsDocumented = true;
                throw refused;
            }
        }
    }

    private Holdable lock(Step step) {
        return locks.get(step.text(0));
    }

    private AsyncQueue<Integer> queue(Step step) {
        return queues.get(step.text(0));
    }
}
