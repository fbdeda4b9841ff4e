package io.asyncio.testing;

import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.backend.Network;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireOpening;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sockets of a {@link VirtualLoop}: one machine that has every address, and no way out of it. */
final class MemoryNetwork implements Network {
    final Transit transit;
    final Conditions conditions;
    final Ports<MemoryListener> listeners = new Ports<>();
    final Ports<MemoryDatagramWire> endpoints = new Ports<>();

    private final Hosts hosts;

    MemoryNetwork(VirtualTime time, NetworkOptions options) {
        this.transit = time.transit;
        this.conditions = new Conditions(options, time);
        this.hosts = new Hosts(options.hosts);
    }

    /** Runs {@code arrival} after one trip across the network. */
    void travel(Runnable arrival) {
        transit.at(conditions.arrivalTime(), arrival);
    }

    @Override
    public Operation<List<InetAddress>> resolve(String host) {
        return Operation.of(() -> hosts.resolve(host));
    }

    @Override
    public Operation<Wire> connect(SocketAddress remote, @Nullable InetSocketAddress local, ConnectOptions options) {
        Operation<Wire> connected = new WireOpening<>();
        try {
            SocketAddress to = remote instanceof InetSocketAddress inet ? destination(inet) : checkKind(remote);
            SocketAddress from = to instanceof InetSocketAddress inet
                    ? listeners.free(source(local, inet), false)
                    : UnixDomainSocketAddress.of("");
            travel(() -> {
                List<MemoryListener> reached = listeners.reachedAt(to);
                if (reached.isEmpty()) {
                    refuse(connected);
                } else {
                    oneOf(reached, from).knock(new MemoryListener.Caller(from, to, connected));
                }
            });
        } catch (IOException failure) {
            connected.completeExceptionally(failure);
        }
        return connected;
    }

    void refuse(Operation<Wire> connected) {
        travel(() -> connected.completeExceptionally(new ConnectException("Connection refused")));
    }

    @Override
    public Listener listen(SocketAddress local, ServerOptions options, Listener.Owner owner) throws IOException {
        SocketAddress address = listeners.free(checkKind(local), options.reusePort());
        MemoryListener listener = new MemoryListener(this, address, options, owner);
        listeners.take(address, options.reusePort(), listener);
        return listener;
    }

    @Override
    public Operation<DatagramWire> openDatagram(
            InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options) {
        Operation<DatagramWire> bound = new WireOpening<>();
        try {
            bound.complete(bind(local, remote, options));
        } catch (IOException failure) {
            bound.completeExceptionally(failure);
        }
        return bound;
    }

    private DatagramWire bind(InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options)
            throws IOException {
        InetSocketAddress peer = remote == null ? null : destination(remote);
        var address =
                (InetSocketAddress) endpoints.free(peer == null ? local : source(local, peer), options.reusePort());
        MemoryDatagramWire endpoint = new MemoryDatagramWire(this, address, peer, options);
        endpoints.take(address, options.reusePort(), endpoint);
        return endpoint;
    }

    /** Spreads senders over the sockets that share a port. */
    static <T> T oneOf(List<T> sharers, SocketAddress sender) {
        return sharers.get(sender instanceof InetSocketAddress inet ? inet.getPort() % sharers.size() : 0);
    }

    /** As a destination, a wildcard means this machine. */
    static InetSocketAddress destination(InetSocketAddress named) throws UnknownHostException {
        return named.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(loopbackLike(named.getAddress()), named.getPort())
                : named;
    }

    /** The address that {@code destination} sees a sender at. */
    static InetSocketAddress source(@Nullable InetSocketAddress local, InetSocketAddress destination)
            throws UnknownHostException {
        if (local != null && !local.getAddress().isAnyLocalAddress()) {
            return local;
        }
        return new InetSocketAddress(loopbackLike(destination.getAddress()), local == null ? 0 : local.getPort());
    }

    private static InetAddress loopbackLike(InetAddress address) throws UnknownHostException {
        return Hosts.parse(address instanceof Inet6Address ? "::1" : "127.0.0.1");
    }

    private static SocketAddress checkKind(SocketAddress address) throws SocketException {
        if (address instanceof InetSocketAddress || address instanceof UnixDomainSocketAddress) {
            return address;
        }
        throw new SocketException(
                "it is a " + address.getClass().getName() + "; use an InetSocketAddress or a UnixDomainSocketAddress");
    }
}
