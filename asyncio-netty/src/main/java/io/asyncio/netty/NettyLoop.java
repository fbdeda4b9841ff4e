package io.asyncio.netty;

import io.asyncio.Action;
import io.asyncio.Asyncio;
import io.asyncio.Awaitable;
import io.asyncio.Body;
import io.asyncio.EventLoop;
import io.asyncio.Task;
import io.asyncio.VoidBody;
import io.asyncio.internal.ambient.Ambient;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.diagnosis.Watchdog;
import io.asyncio.internal.log.Failures;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Loops;
import io.asyncio.internal.scheduler.Owner;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.Writers;
import io.asyncio.net.Protocol;
import io.asyncio.netty.internal.host.ReactorThreads;
import io.asyncio.netty.internal.loop.AttachedDriver;
import io.asyncio.netty.internal.loop.NettyDriver;
import io.asyncio.netty.internal.repair.NettyVersion;
import io.asyncio.netty.internal.socket.NettyNetwork;
import io.asyncio.netty.internal.wire.WireKit;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The event loop on Netty. One from {@link #create} has a Netty loop of its own, and is what {@code Asyncio.run} uses.
 * One from {@link #attach} shares a host's: it is always running, the host's handlers count as its callbacks, and it
 * cannot be run, stopped or closed except by the host.
 */
public final class NettyLoop extends EventLoop {
    private static final Object ATTACHING = new Object();

    static {
        ReactorThreads.declareNonBlocking();
    }

    final Backend backend;
    final WireKit wires;

    private final io.netty.channel.EventLoop netty;

    private NettyLoop(Backend backend, WireKit wires, io.netty.channel.EventLoop netty) {
        super(backend);
        this.backend = backend;
        this.wires = wires;
        this.netty = netty;
    }

    private static NettyLoop start(NettyDriver driver, Clock clock) {
        Scheduler scheduler = new Scheduler(driver, clock);
        WireKit wires = new WireKit(scheduler, NettyLoop::deliverAsItIs);
        Backend backend = new Backend(scheduler, new NettyNetwork(wires, driver.netty()));
        NettyLoop loop = new NettyLoop(backend, wires, driver.netty());
        Watchdog.watch(scheduler);
        return loop;
    }

    private static boolean deliverAsItIs(Protocol protocol, ByteBuf data) throws Exception {
        if (protocol instanceof ByteBufProtocol taker) {
            taker.bufferReceived(data);
            return true;
        }
        return false;
    }

    @SuppressWarnings("ReferenceEquality")
    private static @Nullable NettyLoop on(io.netty.channel.EventLoop netty) {
        Scheduler found = Loops.find(open -> open.driver() instanceof NettyDriver driver && driver.netty() == netty);
        return found == null ? null : found.owner().as(NettyLoop.class);
    }

    /** A new loop on NIO, which the caller runs and closes. It needs Netty 4.2. */
    public static NettyLoop create() {
        return create(IoBackend.NIO);
    }

    /**
     * A new loop on {@code backend}, which the caller runs and closes. It needs Netty 4.2.
     *
     * @throws UnsupportedOperationException saying why, if the back end is not available
     */
    public static NettyLoop create(IoBackend backend) {
        return create(backend, Clock.SYSTEM);
    }

    static NettyLoop create(IoBackend backend, Clock clock) {
        NettyVersion.check();
        backend.unavailabilityReason().ifPresent(reason -> {
            throw new UnsupportedOperationException("Cannot run a loop on " + backend + ": " + reason);
        });
        return start(IoHandlers.newDriver(backend), clock);
    }

    /**
     * The one loop that runs on {@code host}, made at the first call. Its connections and servers use the host's kind of
     * I/O. When the host shuts down, its tasks are cancelled and their {@code finally} blocks run. Thread-safe.
     */
    public static NettyLoop attach(io.netty.channel.EventLoop host) {
        NettyLoop known = on(host);
        return known != null ? known : attach(host, Clock.SYSTEM);
    }

    static NettyLoop attach(io.netty.channel.EventLoop host, Clock clock) {
        NettyVersion.check();
        synchronized (ATTACHING) {
            NettyLoop known = on(host);
            if (known != null) {
                return known;
            }
            if (host.isShuttingDown()) {
                throw new IllegalStateException("Cannot attach to " + host + ": it is shutting down");
            }
            Log.prepare();
            AttachedDriver driver = new AttachedDriver(host);
            NettyLoop loop = start(driver, clock);
            Owner owner = loop.backend.scheduler().owner();
            try {
                driver.atHostShutdown(owner::closeWithHost);
            } catch (RejectedExecutionException shutDownMeanwhile) {
                owner.closeWithHost();
                throw new IllegalStateException("Cannot attach to " + host + ": it has shut down", shutDownMeanwhile);
            }
            return loop;
        }
    }

    /** The running loop. Throws {@link IllegalStateException} if there is none, or it is of another kind. */
    public static NettyLoop running() {
        EventLoop loop = Asyncio.getRunningLoop();
        if (loop instanceof NettyLoop ours) {
            return ours;
        }
        throw new IllegalStateException("This needs a NettyLoop, but " + loop + " is running");
    }

    /**
     * The running loop, or else the one {@linkplain #attach attached} to the Netty loop whose thread this is.
     *
     * @throws IllegalStateException on any other thread
     */
    public static NettyLoop current() {
        if (Scheduler.running() != null) {
            return running();
        }
        io.netty.channel.EventLoop host = AttachedDriver.hostOfThisThread();
        if (host == null) {
            throw new IllegalStateException(Thread.currentThread() + " is no task and no Netty loop. Pick a loop with"
                    + " NettyLoop.attach, and use Asyncio.runCoroutineThreadsafe");
        }
        return attach(host);
    }

    /**
     * Starts a task on the loop of {@code channel}, and cancels it if the channel closes first. Nothing stays on the
     * channel afterwards. Call it from a handler or a task of that loop.
     */
    public static <T extends @Nullable Object> Task<T> createTaskFor(Channel channel, Awaitable<T> body) {
        return tie(channel, attach(channel.eventLoop()).createTask(body));
    }

    /** As {@link #createTaskFor(Channel, Awaitable)}, for a body with no value. */
    public static Task<@Nullable Void> createTaskFor(Channel channel, Action body) {
        return tie(channel, attach(channel.eventLoop()).createTask(body));
    }

    private static <T extends @Nullable Object> Task<T> tie(Channel channel, Task<T> task) {
        ChannelFutureListener cancel = closed -> task.cancel("its channel was closed");
        task.addDoneCallback(done -> channel.closeFuture().removeListener(cancel));
        channel.closeFuture().addListener(cancel);
        return task;
    }

    /**
     * Runs {@code job} on the thread of the running loop and returns its value, with no other task or callback between.
     * A task has a thread of its own, so Netty would queue its calls, and others could overtake them; use this to change
     * a pipeline, or to write in order with a handler. What was written to the loop's transports goes down their
     * pipelines first, except a backlog above 1 MiB that another task left in an earlier pass: drain such a connection before the
     * job uses its channel, or it is cut. The job cannot suspend. A callback may call this too.
     */
    public static <T extends @Nullable Object, X extends Exception> T onLoop(Body<T, X> job) throws X {
        List<T> result = new ArrayList<>(1);
        Ambient callers = Ambient.capture();
        Writers.of(running().backend.scheduler()).runBehindOutput(() -> {
            try (Ambient.Scope scope = Ambient.restore(callers)) {
                result.add(job.await());
            } catch (Exception failure) {
                throw Failures.rethrow(failure);
            }
        });
        return result.get(0);
    }

    /** As {@link #onLoop(Body)}, for a job with no value. */
    public static <X extends Exception> void onLoop(VoidBody<X> job) throws X {
        NettyLoop.<Boolean, X>onLoop(() -> {
            job.run();
            return true;
        });
    }

    /** The Netty loop underneath, for a {@code Bootstrap} whose channels are to live on this loop. */
    public io.netty.channel.EventLoop netty() {
        return netty;
    }
}
