package io.asyncio.benchmark;

import io.asyncio.Action;
import io.asyncio.benchmark.Stopwatch.Program;
import io.asyncio.benchmark.Stopwatch.Tally;
import io.asyncio.internal.jvm.Mounting;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.function.BiConsumer;

/**
 * The floor of some {@link TaskPrograms}: mounted threads that take turns from one queue, with no loop, future, poll or
 * cancellation. A failure shows where it was thrown and where it was awaited, as the manual promises.
 */
@SuppressWarnings("ThreadPriorityCheck") // A yield unmounts, and joins the back of the queue.
final class BareTaskPrograms {
    private static final ArrayDeque<Runnable> READY = new ArrayDeque<>();

    private static final class Spawned implements Runnable {
        private final Action body;
        private boolean done;
        private Exception failure;

        Spawned(Action body) {
            this.body = body;
            Mounting.newThread(READY::add, "bare", this).start();
        }

        @Override
        public void run() {
            try {
                body.run();
            } catch (Exception thrown) {
                failure = thrown;
            }
            done = true;
        }

        void await() throws Exception {
            while (!done) {
                Thread.yield();
            }
            if (failure != null) {
                failure.addSuppressed(new Throwable("awaited"));
                throw failure;
            }
        }
    }

    private BareTaskPrograms() {}

    public static void main(String[] args) throws Exception {
        Stopwatch stopwatch = new Stopwatch();
        BiConsumer<String, Program> add =
                (name, program) -> stopwatch.add(name, 1000, (n, tally) -> run(() -> program.run(n, tally)));
        add.accept("`sleep(0)` among 100 tasks", BareTaskPrograms::switches);
        add.accept("spawn, 1,000 to a group", BareTaskPrograms::groupSpawns);
        add.accept("spawn one and await it", BareTaskPrograms::singleSpawns);
        add.accept("await a task that throws", BareTaskPrograms::failures);
        stopwatch.serve();
    }

    private static void run(Action main) throws Exception {
        Spawned task = new Spawned(main);
        for (Runnable step; (step = READY.poll()) != null; ) {
            step.run();
        }
        task.await();
    }

    /** They end in the order in which they began. */
    private static void inTasks(int tasks, Action work) throws Exception {
        for (int i = 1; i < tasks; i++) {
            new Spawned(work);
        }
        new Spawned(work).await();
    }

    private static void switches(int n, Tally tally) throws Exception {
        inTasks(100, () -> {
            for (int i = 0; i < n / 100; i++) {
                Thread.yield();
                tally.count();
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
            new Spawned(tally::count).await();
        }
    }

    private static void failures(int n, Tally tally) throws Exception {
        Action failing = () -> {
            throw new IOException("expected");
        };
        for (int i = 0; i < n; i++) {
            try {
                new Spawned(failing).await();
            } catch (IOException expected) {
                tally.count();
            }
        }
    }
}
