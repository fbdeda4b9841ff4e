package io.asyncio.internal.transport;

import static java.util.Objects.requireNonNull;

import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.net.BaseProtocol;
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
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The network methods of an {@link EventLoop}, for any {@link Network}. */
public final class LoopIo {
    final Outbox.Pool blocks = new Outbox.Pool();

    /** The open transports that were written to since {@link #handOverOutput}. */
    final Set<StreamTransport> writers = new LinkedHashSet<>();

    private final Scheduler scheduler;
    private final @Nullable Network network;

    /** Without a network, it serves only transports whose wires are made elsewhere. */
    public LoopIo(Scheduler scheduler, @Nullable Network network) {
        this.scheduler = scheduler;
        this.network = network;
    }

    public EventLoop loop() {
        return (EventLoop) scheduler.loop();
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Network network() {
        return requireNonNull(network);
    }

    /** On the loop's thread: gives the wires all that is queued, so that nothing done to them next can overtake it. */
    public void handOverOutput() {
        while (!writers.isEmpty()) {
            writers.iterator().next().handOverOutput();
        }
    }

    /** {@code clientLoops} is asked, on this loop, where each accepted connection is to live. */
    public Future<Server> createServer(
            ProtocolFactory<? extends Protocol> factory,
            List<? extends SocketAddress> addresses,
            ServerOptions options,
            Supplier<LoopIo> clientLoops) {
        scheduler.checkThread("EventLoop.createServer");
        if (addresses.isEmpty()) {
            throw new IllegalArgumentException("createServer needs an address; \"0.0.0.0\" or \"::\" means all");
        }
        checkSpeaks(options.tls());
        SocketServer server = new SocketServer(this, requireNonNull(factory, "factory"), options, clientLoops);
        return new Listening(this, server, List.copyOf(addresses)).start();
    }

    public <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketAddress remote, ConnectOptions options) {
        scheduler.checkThread("EventLoop.createConnection");
        return new Connecting<>(this, requireNonNull(factory, "factory"), remote, options).start();
    }

    public <P extends Protocol> Future<Connection<P>> createConnection(
            ProtocolFactory<P> factory, SocketChannel socket, ConnectOptions options) {
        scheduler.checkThread("EventLoop.createConnection");
        requireNonNull(factory, "factory");
        return new Adopting<>(this, factory, socket, options.keepAlive(), TransportSettings.of(options), options.tls())
                .start();
    }

    public <P extends Protocol> Future<Connection<P>> connectAcceptedSocket(
            ProtocolFactory<P> factory, SocketChannel socket, ServerOptions options) {
        scheduler.checkThread("EventLoop.connectAcceptedSocket");
        requireNonNull(factory, "factory");
        TransportSettings settings = TransportSettings.of(options, () -> {});
        return new Adopting<>(this, factory, socket, options.keepAlive(), settings, options.tls()).start();
    }

    void checkSpeaks(@Nullable Tls tls) {
        if (tls != null && (network == null || !network.speaksTls())) {
            throw new UnsupportedOperationException(
                    "There is no TLS on " + loop() + " or over pipes; leave TLS out, or use sockets on a NettyLoop");
        }
    }

    public <P extends DatagramProtocol> Future<DatagramEndpoint<P>> createDatagramEndpoint(
            ProtocolFactory<P> factory, DatagramOptions options) {
        scheduler.checkThread("EventLoop.createDatagramEndpoint");
        return new Binding<>(this, requireNonNull(factory, "factory"), options).start();
    }

    /** All the addresses that {@code address} stands for; none for null. */
    public Future<List<InetSocketAddress>> resolve(@Nullable InetSocketAddress address) {
        scheduler.checkThread("EventLoop.getAddrInfo");
        Future<List<InetSocketAddress>> resolved = loop().createFuture();
        if (address == null || !address.isUnresolved()) {
            resolved.setResult(address == null ? List.of() : List.of(address));
            return resolved;
        }
        if (address.getHostString().isBlank()) {
            throw new IllegalArgumentException("The host is empty; name one, such as \"127.0.0.1\" for this machine"
                    + " alone or, for a server, \"0.0.0.0\" for every interface");
        }
        var lookUp = network().resolve(address.getHostString());
        lookUp.addDoneCallback(done -> {
            Throwable failure = done.isCancelled() ? null : done.exception();
            if (failure != null) {
                resolved.trySetException(failure);
            } else if (!done.isCancelled()) {
                resolved.trySetResult(done.result().stream()
                        .distinct()
                        .map(ip -> new InetSocketAddress(ip, address.getPort()))
                        .toList());
            }
        });
        resolved.addDoneCallback(done -> lookUp.cancel());
        return resolved;
    }

    /** Calls {@code factory}, and closes the wire if that fails. */
    static <P extends BaseProtocol> P create(ProtocolFactory<P> factory, BaseWire wire) throws Exception {
        try {
            return requireNonNull(factory.create(), "The protocol factory returned null");
        } catch (Throwable failure) {
            wire.abort();
            throw failure;
        }
    }
}
