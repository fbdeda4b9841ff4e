package io.asyncio.netty;

import io.asyncio.Asyncio;
import io.asyncio.Body;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.VoidBody;
import io.asyncio.internal.runtime.Clock;
import io.asyncio.internal.runtime.Failures;
import io.asyncio.internal.runtime.Log;
import io.asyncio.internal.transport.FileSending;
import io.asyncio.internal.transport.LoopIo;
import io.asyncio.internal.transport.TlsUpgrade;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Connection;
import io.asyncio.net.DatagramEndpoint;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReaderProtocol;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The event loop on Netty. One from {@link #create} has a Netty loop of its own, and is what {@code Asyncio.run} uses.
 * One from {@link #attach} shares a host's: it is always running, the host's handlers count as its callbacks, and it
 * cannot be run, stopped or closed except by the host.
 */
public final class NettyLoop extends EventLoop {
    private static final Map<io.netty.channel.EventLoop, NettyLoop> LOOPS = new ConcurrentHashMap<>();

    final LoopIo io;
    final NettyNetwork network;
    private final io.netty.channel.EventLoop netty;

    private NettyLoop(NettyDriver driver, Clock clock) {
        super(driver, clock);
        netty = driver.netty();
        network = new NettyNetwork(scheduler(), netty);
        io = new LoopIo(scheduler(), network);
        scheduler().atClose(() -> {
            LOOPS.remove(netty);
            network.close();
        });
        scheduler().start();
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
        backend.unavailabilityReason().ifPresent(reason -> {
            throw new UnsupportedOperationException("Cannot run a loop on " + backend + ": " + reason);
        });
        NettyLoop loop = new NettyLoop(OwnedNettyDriver.create(backend), clock);
        LOOPS.put(loop.netty, loop);
        return loop;
    }

    /**
     * The one loop that runs on {@code host}, made at the first call. Its connections and servers use the host's kind of
     * I/O. When the host shuts down, its tasks are cancelled and their {@code finally} blocks run. Thread-safe.
     */
    public static NettyLoop attach(io.netty.channel.EventLoop host) {
        NettyLoop known = LOOPS.get(host);
        return known != null ? known : attach(host, Clock.SYSTEM);
    }

    static NettyLoop attach(io.netty.channel.EventLoop host, Clock clock) {
        synchronized (LOOPS) {
            NettyLoop known = LOOPS.get(host);
            if (known != null) {
                return known;
            }
            if (host.isShuttingDown()) {
                throw new IllegalStateException("Cannot attach to " + host + ": it is shutting down");
            }
            Log.prepare();
            AttachedDriver driver = new AttachedDriver(host);
            NettyLoop loop = new NettyLoop(driver, clock);
            LOOPS.put(host, loop);
            try {
                driver.atHostShutdown(loop::closeWithHost);
            } catch (RejectedExecutionException shutDownMeanwhile) {
                LOOPS.remove(host);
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
     * Runs {@code job} on the thread of the running loop and returns its value, with no other task or callback between.
     * A task has a thread of its own, so Netty would queue its calls, and others could overtake them; use this to change
     * a pipeline, or to write in order with a handler. What was written to the loop's transports goes down their
     * pipelines first. The job cannot suspend. A callback may call this too.
     */
    public static <T extends @Nullable Object, X extends Exception> T onLoop(Body<T, X> job) throws X {
        List<T> result = new ArrayList<>(1);
        NettyLoop loop = running();
        loop.scheduler().onLoop(() -> {
            loop.io.handOverOutput();
            try {
                result.add(job.await());
            } catch (Exception failure) {
                throw Failures.rethrow(failure);
            }
        });
        return result.get(0);
    }

    /** As {@link #onLoop(Body)}, for a job with no value. */
    public static <X extends Exception> void onLoop(VoidBody<X> job) throws X {
        onLoop(job.asBody());
    }

    /** The Netty loop underneath, for a {@code Bootstrap} whose channels are to live on this loop. */
    public io.netty.channel.EventLoop netty() {
        return netty;
    }

    @Override
    protected <T extends @Nullable Object> @Nullable Future<T> adapt(java.util.concurrent.Future<T> foreign) {
        return foreign instanceof io.netty.util.concurrent.Future<T> future ? NettyFutures.wrap(this, future) : null;
    }

    @Override
    public Future<Server> createServer(
            ProtocolFactory<? extends Protocol> factory,
            List<? extends SocketAddress> addresses,
            ServerOptions options) {
        return io.createServer(factory, addresses, options, () -> io);
    }

    @Override
    public <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketAddress address, ConnectOptions options) {
        return io.createConnection(factory, address, options);
    }

    @Override
    public <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketChannel socket, ConnectOptions options) {
        return io.createConnection(factory, socket, options);
    }

    @Override
    public <P extends Protocol> Future<Connection<P>> connectAcceptedSocket(
            ProtocolFactory<P> factory, SocketChannel socket, ServerOptions options) {
        return io.connectAcceptedSocket(factory, socket, options);
    }

    @Override
    public Future<Transport> startTls(Transport transport, Tls tls) {
        return TlsUpgrade.start(
                io,
                transport,
                tls,
                () -> transport.protocol() instanceof StreamReaderProtocol stream
                        ? stream.reader().readBuffered()
                        : new byte[0]);
    }

    @Override
    public Future<Long> sendFile(Transport transport, FileChannel file, long offset, long count) {
        return FileSending.start(io, transport, file, offset, count);
    }

    @Override
    public <P extends DatagramProtocol> Future<DatagramEndpoint<P>> createDatagramEndpoint(
            ProtocolFactory<P> factory, DatagramOptions options) {
        return io.createDatagramEndpoint(factory, options);
    }

    @Override
    public Future<List<InetSocketAddress>> getAddrInfo(String host, int port) {
        return io.resolve(InetSocketAddress.createUnresolved(host, port));
    }
}
