package io.asyncio.testing;

import io.asyncio.EventLoop;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.diagnosis.Watchdog;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Transport;

/**
 * An event loop for tests. Its clock starts at zero and, whenever nothing can run, jumps to the next timer, so an hour
 * of sleeping takes no time and every run is the same.
 *
 * <p>Its network is in memory: servers, connections and datagrams reach only each other, at any address or host name,
 * with no socket and no DNS. {@link NetworkOptions} adds latency and faults.
 *
 * <p>The clock does not jump while work from {@code toThread} or {@code runInExecutor} runs: a timer then takes its
 * real time. While the loop waits for a child process, a pipe or a raw socket, the clock follows real time.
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
