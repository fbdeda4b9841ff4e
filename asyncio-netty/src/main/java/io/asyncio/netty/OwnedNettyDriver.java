package io.asyncio.netty;

import io.asyncio.internal.runtime.Clock;
import io.asyncio.internal.runtime.OwnedDriver;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.Variables;
import io.netty.channel.EventLoop;
import io.netty.channel.ManualIoEventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Turns the scheduler and a Netty loop of our own, in alternation. */
final class OwnedNettyDriver extends OwnedDriver implements NettyDriver {
    /** Netty runs its own tasks without limit unless it is given one. */
    private static final long TASK_BUDGET = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long NO_WAIT = -1;
    private static final long NO_LIMIT = 0;

    private final ManualIoEventLoop netty;

    private OwnedNettyDriver(IoBackend backend) {
        // A native poll would hold on to a virtual thread's carrier.
        super(backend == IoBackend.NIO);
        netty = new ManualIoEventLoop(thread(), IoHandlers.factory(backend));
    }

    static NettyDriver create(IoBackend backend) {
        return new OwnedNettyDriver(backend);
    }

    @Override
    public EventLoop netty() {
        return netty;
    }

    @Override
    protected void aroundLife(Runnable life) {
        // Gives the thread Netty's thread-local caches, and frees them at the end.
        FastThreadLocalThread.runWithFastThreadLocal(life);
    }

    @Override
    protected void poll(long nanos) {
        netty.run(nanos == 0 ? NO_WAIT : nanos == Clock.NEVER ? NO_LIMIT : nanos, TASK_BUDGET);
    }

    /** io_uring sends, and NIO closes, only at a poll. Inside a callback, so that input is held for the next run. */
    @Override
    protected void runEnded(Scheduler scheduler) {
        Variables previous = scheduler.enter(new Variables());
        try {
            poll(0);
        } finally {
            scheduler.exit(previous);
        }
    }

    @Override
    public void wakeUp() {
        try {
            // On epoll, a bare wakeup() that comes before the poll is lost. A task never is.
            netty.execute(() -> {});
        } catch (RejectedExecutionException closed) {
            // Nothing is left to wake.
        }
    }

    @Override
    protected void release() {
        poll(0);
        netty.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!netty.isTerminated()) {
            netty.runNow();
        }
    }
}
