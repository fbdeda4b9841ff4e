package io.asyncio.benchmark;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.createTask;
import static io.asyncio.Asyncio.gather;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;

import io.asyncio.Action;
import io.asyncio.AsyncSequence;
import io.asyncio.Awaitable;
import io.asyncio.CancelledError;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.Runner;
import io.asyncio.Task;
import io.asyncio.benchmark.Stopwatch.Program;
import io.asyncio.benchmark.Stopwatch.Tally;
import io.asyncio.sync.AsyncLock;
import io.asyncio.sync.AsyncQueue;
import io.asyncio.sync.Select;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

/** What tasks cost, on the default loop. {@code TaskPrograms.kt} and {@code task_programs.py} do the same. */
final class TaskPrograms {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    private TaskPrograms() {}

    public static void main(String[] args) throws Exception {
        try (Runner runner = new Runner()) {
            Stopwatch stopwatch = new Stopwatch();
            BiConsumer<String, Program> add = (name, program) -> stopwatch.add(name, 1000, runner, program);
            add.accept("`sleep(0)` among 100 tasks", TaskPrograms::switches);
            add.accept("a round trip through two queues", TaskPrograms::roundTrips);
            add.accept("an item through a queue of 64", TaskPrograms::queueItems);
            add.accept("spawn, 1,000 to a group", TaskPrograms::groupSpawns);
            add.accept("spawn one and await it", TaskPrograms::singleSpawns);
            add.accept("gather 10 that yield once", TaskPrograms::gathers);
            add.accept("a lock that 10 tasks hold across a yield", TaskPrograms::locks);
            add.accept("a timeout that does not fire", TaskPrograms::quietTimeouts);
            add.accept("a timeout that fires", TaskPrograms::firedTimeouts);
            add.accept("spawn, sleep, cancel", TaskPrograms::cancellations);
            add.accept("await a task that throws", TaskPrograms::failures);
            add.accept("a chain of `callSoon`", TaskPrograms::callbacks);
            add.accept("`toThread`, one at a time", TaskPrograms::threadCalls);
            add.accept("`toThread` from 100 tasks", (n, tally) -> inTasks(100, () -> threadCalls(n / 100, tally)));
            add.accept("await a completed `CompletableFuture`", TaskPrograms::completedFutures);
            add.accept("await a pending `CompletableFuture`", TaskPrograms::pendingFutures);
            add.accept("await a pending future that fails", TaskPrograms::failedFutures);
            add.accept("an item through an `AsyncSequence`", TaskPrograms::sequenceItems);
            add.accept("`Select` over two queues", TaskPrograms::selects);
            stopwatch.serve();
        }
    }

    static void inTasks(int tasks, Action work) throws Exception {
        withTaskGroup(group -> {
            for (int i = 0; i < tasks; i++) {
                group.createTask(work);
            }
        });
    }

    private static void switches(int n, Tally tally) throws Exception {
        inTasks(100, () -> {
            for (int i = 0; i < n / 100; i++) {
                sleep(Duration.ZERO);
                tally.count();
            }
        });
    }

    private static void roundTrips(int n, Tally tally) throws Exception {
        AsyncQueue<Integer> there = new AsyncQueue<>();
        AsyncQueue<Integer> back = new AsyncQueue<>();
        withTaskGroup(group -> {
            group.createTask(() -> {
                for (int i = 0; i < n; i++) {
                    back.put(there.get());
                }
            });
            for (int i = 0; i < n; i++) {
                there.put(i);
                tally.countIf(back.get() == i);
            }
        });
    }

    private static void queueItems(int n, Tally tally) throws Exception {
        AsyncQueue<Integer> queue = new AsyncQueue<>(64);
        withTaskGroup(group -> {
            group.createTask(() -> {
                for (int i = 0; i < n; i++) {
                    queue.put(i);
                }
            });
            for (int i = 0; i < n; i++) {
                tally.countIf(queue.get() == i);
            }
        });
    }

    private static void groupSpawns(int n, Tally tally) throws Exception {
        for (int i = 0; i < n / 1000; i++) {
            inTasks(1000, tally::count);
        }
    }

    private static void singleSpawns(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            int value = i;
            Task<Integer> task = createTask(() -> value);
            tally.countIf(await(task) == i);
        }
    }

    private static void gathers(int n, Tally tally) throws Exception {
        List<Integer> expected = List.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        for (int i = 0; i < n; i++) {
            List<Awaitable<Integer>> parts = new ArrayList<>(10);
            for (Integer value : expected) {
                parts.add(() -> {
                    sleep(Duration.ZERO);
                    return value;
                });
            }
            Future<List<Integer>> all = gather(parts);
            tally.countIf(await(all).equals(expected));
        }
    }

    private static void locks(int n, Tally tally) throws Exception {
        AsyncLock lock = new AsyncLock();
        int[] holders = {0};
        inTasks(10, () -> {
            for (int i = 0; i < n / 10; i++) {
                try (var held = lock.held()) {
                    holders[0]++;
                    sleep(Duration.ZERO);
                    tally.countIf(--holders[0] == 0);
                }
            }
        });
    }

    private static void quietTimeouts(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            withTimeout(HOUR, tally::count);
        }
    }

    /** A millisecond is Kotlin's shortest timeout, so it takes 1,000 tasks to keep the loop busy meanwhile. */
    private static void firedTimeouts(int n, Tally tally) throws Exception {
        inTasks(1000, () -> {
            for (int i = 0; i < n / 1000; i++) {
                try {
                    withTimeout(MILLISECOND, () -> sleep(HOUR));
                } catch (TimeoutException expected) {
                    tally.count();
                }
            }
        });
    }

    private static void cancellations(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            Task<Void> task = createTask(() -> sleep(HOUR));
            sleep(Duration.ZERO);
            task.cancel();
            try {
                await(task);
            } catch (CancelledError expected) {
                tally.count();
            }
        }
    }

    private static void failures(int n, Tally tally) throws Exception {
        Action failing = () -> {
            throw new IOException("expected");
        };
        for (int i = 0; i < n; i++) {
            try {
                await(createTask(failing));
            } catch (IOException expected) {
                tally.count();
            }
        }
    }

    private static void callbacks(int n, Tally tally) throws Exception {
        EventLoop loop = getRunningLoop();
        Future<Boolean> end = loop.createFuture();
        loop.callSoon(new Action() {
            private int left = n;

            @Override
            public void run() {
                tally.count();
                if (--left > 0) {
                    loop.callSoon(this);
                } else {
                    end.setResult(true);
                }
            }
        });
        await(end);
    }

    private static void threadCalls(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            int value = i;
            tally.countIf(toThread(() -> value) == i);
        }
    }

    private static void completedFutures(int n, Tally tally) throws Exception {
        for (int i = 0; i < n; i++) {
            tally.countIf(await(CompletableFuture.completedFuture(i)) == i);
        }
    }

    private static void pendingFutures(int n, Tally tally) throws Exception {
        EventLoop loop = getRunningLoop();
        for (int i = 0; i < n; i++) {
            int value = i;
            CompletableFuture<Integer> future = new CompletableFuture<>();
            loop.callSoon(() -> future.complete(value));
            tally.countIf(await(future) == i);
        }
    }

    private static void failedFutures(int n, Tally tally) throws Exception {
        EventLoop loop = getRunningLoop();
        for (int i = 0; i < n; i++) {
            Future<Integer> future = loop.createFuture();
            loop.callSoon(() -> future.setException(new IOException("expected")));
            try {
                await(future);
            } catch (IOException expected) {
                tally.count();
            }
        }
    }

    private static void sequenceItems(int n, Tally tally) throws Exception {
        AsyncSequence<Integer> numbers = out -> {
            for (int i = 0; i < n; i++) {
                out.emit(i);
            }
        };
        int[] next = {0};
        numbers.forEach(number -> tally.countIf(number == next[0]++));
    }

    /** The queues hold one item each, so that the consumer often has to wait for both. */
    private static void selects(int n, Tally tally) throws Exception {
        AsyncQueue<Integer> even = new AsyncQueue<>(1);
        AsyncQueue<Integer> odd = new AsyncQueue<>(1);
        Select<Boolean> next =
                new Select<Boolean>().onGet(even, item -> item % 2 == 0).onGet(odd, item -> item % 2 == 1);
        withTaskGroup(group -> {
            group.createTask(() -> {
                for (int i = 0; i < n; i++) {
                    (i % 2 == 0 ? even : odd).put(i);
                }
            });
            for (int i = 0; i < n; i++) {
                tally.countIf(next.await());
            }
        });
    }
}
