package io.asyncio.benchmark;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTaskGroup;
import static io.asyncio.Asyncio.withTimeout;

import io.asyncio.Runner;
import io.asyncio.sync.AsyncQueue;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The scheduler's costs, on the default loop. {@code scheduler.py} is the same programs for CPython. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(SchedulerBenchmark.OPERATIONS)
public class SchedulerBenchmark {
    static final int OPERATIONS = 20_000;

    private final Runner runner = new Runner();

    @TearDown
    public void close() {
        runner.close();
    }

    @Benchmark
    public void switches() throws Exception {
        runner.run(() -> withTaskGroup(group -> {
            for (int task = 0; task < 100; task++) {
                group.createTask(() -> {
                    for (int i = 0; i < OPERATIONS / 100; i++) {
                        sleep(Duration.ZERO);
                    }
                });
            }
        }));
    }

    @Benchmark
    public void spawns() throws Exception {
        runner.run(() -> {
            for (int i = 0; i < OPERATIONS / 1000; i++) {
                withTaskGroup(group -> {
                    for (int task = 0; task < 1000; task++) {
                        group.createTask(() -> {});
                    }
                });
            }
        });
    }

    /** Each body suspends once, as any that needs a timeout does. */
    @Benchmark
    public void timeouts() throws Exception {
        Duration limit = Duration.ofSeconds(10);
        runner.run(() -> withTaskGroup(group -> {
            for (int task = 0; task < 100; task++) {
                group.createTask(() -> {
                    for (int i = 0; i < OPERATIONS / 100; i++) {
                        withTimeout(limit, () -> sleep(Duration.ZERO));
                    }
                });
            }
        }));
    }

    /** The queue holds one item, so that each takes a switch to the consumer and one back. */
    @Benchmark
    public void handOffs() throws Exception {
        AsyncQueue<Integer> queue = new AsyncQueue<>(1);
        runner.run(() -> withTaskGroup(group -> {
            group.createTask(() -> {
                for (int i = 0; i < OPERATIONS; i++) {
                    queue.get();
                }
            });
            for (int i = 0; i < OPERATIONS; i++) {
                queue.put(i);
            }
        }));
    }
}
