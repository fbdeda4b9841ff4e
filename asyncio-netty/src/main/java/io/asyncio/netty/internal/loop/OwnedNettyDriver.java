package io.asyncio.netty.internal.loop;

import io.asyncio.internal.baton.TaskThreads;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.OwnedDriver;
import io.asyncio.internal.scheduler.Variables;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ManualIoEventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Turns the scheduler and a Netty loop of our own, in alternation. */
public final class OwnedNettyDriver extends OwnedDriver implements NettyDriver {
    /** Netty runs its own tasks without limit unless it is given one. */
    private static final long TASK_BUDGET = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long NO_WAIT = -1;
    private static final long NO_LIMIT = 0;

    /** The fewest events that fill a poll on any system. */
    private static final int FULL_POLL = 256;

    private static final long LONGEST_WAIT_FOR_CLOSES = TimeUnit.SECONDS.toNanos(1);

    private final ManualIoEventLoop netty;
    private int closing;

    private OwnedNettyDriver(IoHandlerFactory handlers, boolean isNative) {
        // A native poll would hold on to a virtual thread's carrier.
        super(TaskThreads.forLoop(!isNative, FastThreadLocalThread::new));
        netty = new ManualIoEventLoop(thread(), handlers);
    }

    public static NettyDriver create(IoHandlerFactory handlers, boolean isNative) {
        return new OwnedNettyDriver(handlers, isNative);
    }

    @Override
    public EventLoop netty() {
        return netty;
    }

    @Override
    protected void aroundLife(Runnable life) {
        if (thread() instanceof FastThreadLocalThread) {
            life.run();
        } else {
            // Gives a virtual thread Netty's thread-local caches too, and frees them at the end.
            FastThreadLocalThread.runWithFastThreadLocal(life);
        }
    }

    @Override
    protected void poll(long nanos) {
        int found = netty.run(nanos == 0 ? NO_WAIT : nanos == Clock.NEVER ? NO_LIMIT : nanos, TASK_BUDGET);
        // One poll cannot tell of every ready socket, and a timer must not overtake the input of the others.
        for (int seen = found; found >= FULL_POLL && seen <= connections() && scheduler.isTimerDue(); seen += found) {
            found = netty.run(NO_WAIT, TASK_BUDGET);
        }
    }

    private int connections() {
        return scheduler.gauges().connections.get();
    }

    @Override
    protected boolean isPaced() {
        return true;
    }

    /** io_uring sends, and NIO closes, only at a poll. Inside a callback, so that input is held for the next run. */
    @Override
    protected void runEnded() {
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
    public void expectClose(Channel channel) {
        if (!channel.closeFuture().isDone()) {
            closing++;
            channel.closeFuture().addListener(closed -> closing--);
        }
    }

    @Override
    protected void release() {
        poll(0);
        // io_uring closes a socket only once its reads and writes have returned, and Netty's shutdown does not wait.
        for (long began = System.nanoTime(); closing > 0 && System.nanoTime() - began < LONGEST_WAIT_FOR_CLOSES; ) {
            poll(TimeUnit.MILLISECONDS.toNanos(1));
        }
        netty.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        while (!netty.isTerminated()) {
            netty.runNow();
        }
    }
}
