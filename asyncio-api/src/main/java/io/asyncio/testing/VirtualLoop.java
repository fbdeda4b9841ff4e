package io.asyncio.testing;

import io.asyncio.Action;
import io.asyncio.Awaitable;
import io.asyncio.ErrorReport;
import io.asyncio.EventLoop;
import io.asyncio.Runner;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.diagnosis.Watchdog;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An event loop for tests. Its clock starts at zero and, whenever nothing can run, jumps to the next timer, so an hour
 * of sleeping takes no time and every run is the same.
 *
 * <p>Its network is in memory: servers, connections and datagrams reach only each other, at any address or host name,
 * with no socket and no DNS. {@link NetworkOptions} adds latency and faults.
 *
 * <p>The clock does not jump while work from {@code toThread} or {@code runInExecutor} runs: a timer then takes its
 * real time. While the loop waits for a child process, a pipe or a raw socket, the clock follows real time, and so it does once the loop has been busy for five seconds on end.
 * A run whose task can never finish fails, after a second's grace for other threads, with an
 * {@link IllegalStateException} that shows where each task waits.
 */
public final class VirtualLoop extends EventLoop {
    private final VirtualTime time;
    private final Backend backend;

    /** A new loop, which the caller closes. */
    public VirtualLoop() {
        this(NetworkOptions.DEFAULT);
    }

    /** A new loop, which the caller closes, with a network that behaves as {@code options} say. */
    public VirtualLoop(NetworkOptions options) {
        this(new VirtualTime(), options);
    }

    private VirtualLoop(VirtualTime time, NetworkOptions options) {
        this(time, new Backend(new Scheduler(time, time), new MemoryNetwork(time, options)));
    }

    private VirtualLoop(VirtualTime time, Backend backend) {
        super(backend);
        this.time = time;
        this.backend = backend;
        time.onDeadlock = goal -> {
            throw new IllegalStateException(describeDeadlock(goal));
        };
        Watchdog.watch(backend.scheduler());
    }

    /**
     * Runs {@code main} as {@link io.asyncio.Asyncio#run} does, on a new loop of this kind. If the body sets an exception
     * handler, the reports from then on are its own to check.
     *
     * @throws AssertionError if anything was reported to the loop's exception handler, such as the failure of a
     *     connection's handler or of a task that nobody awaited. Its cause is the first; the others, and a failure of
     *     {@code main}, are suppressed.
     */
    public static <T extends @Nullable Object> T run(Awaitable<T> main) throws Exception {
        return run(NetworkOptions.DEFAULT, main);
    }

    /** As {@link #run(Awaitable)}, for a task with no result. */
    public static void run(Action main) throws Exception {
        run(NetworkOptions.DEFAULT, main);
    }

    /** As {@link #run(Awaitable)}, with a network that behaves as {@code options} say. */
    public static <T extends @Nullable Object> T run(NetworkOptions options, Awaitable<T> main) throws Exception {
        List<ErrorReport> reports = new ArrayList<>();
        T result;
        try (Runner runner = new Runner(() -> new VirtualLoop(options))) {
            runner.loop().setExceptionHandler((loop, report) -> reports.add(report));
            result = runner.run(main);
        } catch (Throwable failure) {
            failIfAny(reports, options, failure);
            throw failure;
        }
        failIfAny(reports, options, null);
        return result;
    }

    /** As {@link #run(NetworkOptions, Awaitable)}, for a task with no result. */
    public static void run(NetworkOptions options, Action main) throws Exception {
        run(options, () -> {
            main.run();
            return true;
        });
    }

    /** A report comes first, since the main task often fails only because of it. */
    private static void failIfAny(List<ErrorReport> reports, NetworkOptions options, @Nullable Throwable ofMain) {
        if (reports.isEmpty()) {
            return;
        }
        String all = reports.stream()
                .map(report -> report.message() + (report.exception() == null ? "" : ": " + report.exception()))
                .collect(Collectors.joining("\n"));
        AssertionError failure = new AssertionError(
                options == NetworkOptions.DEFAULT ? all : all + "\nwith " + options,
                reports.get(0).exception());
        Stream.concat(reports.stream().skip(1).map(ErrorReport::exception), Stream.of(ofMain))
                .filter(Objects::nonNull)
                .forEach(failure::addSuppressed);
        throw failure;
    }

    /**
     * Runs until no callback, timer, traffic or {@code toThread} work is left, blocking the caller. Tasks that wait for anything
     * else stay suspended. A timer that always sets another keeps it from returning.
     */
    public void runUntilIdle() throws InterruptedException {
        time.stopWhenIdle = true;
        try {
            runForever();
        } finally {
            time.stopWhenIdle = false;
        }
    }

    /**
     * Resets a connection, as a fault in the network would. Both ends get what was sent before, and then a
     * {@code SocketException}.
     *
     * @param transport either end of a connection on this loop
     */
    public void reset(Transport transport) {
        backend.scheduler().checkThread("VirtualLoop.reset");
        MemoryWire wire = transport.unwrap(MemoryWire.class);
        if (wire == null || !wire.isOn(backend.network())) {
            throw new IllegalArgumentException("Cannot reset " + transport + ", which is not on " + this);
        }
        wire.sever();
    }

    private String describeDeadlock(Object goal) {
        return "The run can never finish: no callback, timer or toThread work is left to complete " + goal + ".\n"
                + dumpTasks();
    }
}
