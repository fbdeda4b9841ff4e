package io.asyncio.testing;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.transport.FileSending;
import io.asyncio.internal.transport.LoopIo;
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
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.util.List;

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
    private final LoopIo io;

    /** A new loop, which the caller closes. */
    public VirtualLoop() {
        this(NetworkOptions.DEFAULT);
    }

    /** A new loop, which the caller closes, with a network that behaves as {@code options} say. */
    public VirtualLoop(NetworkOptions options) {
        this(new VirtualTime(), options);
    }

    private VirtualLoop(VirtualTime time, NetworkOptions options) {
        super(time, time);
        this.time = time;
        this.io = new LoopIo(scheduler(), new MemoryNetwork(this, time, options));
        time.onDeadlock = goal -> {
            throw new IllegalStateException(describeDeadlock(goal));
        };
        scheduler().start();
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
        scheduler().checkThread("VirtualLoop.reset");
        MemoryWire wire = transport.unwrap(MemoryWire.class);
        if (wire == null || !wire.isOn(io.network())) {
            throw new IllegalArgumentException("Cannot reset " + transport + ", which is not on " + this);
        }
        wire.sever();
    }

    private String describeDeadlock(Object goal) {
        return "The run can never finish: no callback, timer or toThread work is left to complete " + goal + ".\n"
                + dumpTasks();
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
        throw new UnsupportedOperationException("Cannot take over " + socket + ": " + this + " has no real network");
    }

    @Override
    public <P extends Protocol> Future<Connection<P>> connectAcceptedSocket(
            ProtocolFactory<P> factory, SocketChannel socket, ServerOptions options) {
        return createConnection(factory, socket, ConnectOptions.DEFAULT);
    }

    @Override
    public Future<Transport> startTls(Transport transport, Tls tls) {
        throw new UnsupportedOperationException(
                "There is no TLS on " + this + "; leave TLS out, or use sockets on a NettyLoop");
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
