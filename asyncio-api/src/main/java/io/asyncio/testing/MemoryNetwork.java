package io.asyncio.testing;

import io.asyncio.Body;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.internal.transport.DatagramWire;
import io.asyncio.internal.transport.Listener;
import io.asyncio.internal.transport.Network;
import io.asyncio.internal.transport.Wire;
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

    private final EventLoop loop;
    private final Hosts hosts;

    MemoryNetwork(EventLoop loop, VirtualTime time, NetworkOptions options) {
        this.loop = loop;
        this.transit = time.transit;
        this.conditions = new Conditions(options, time);
        this.hosts = new Hosts(options.hosts);
    }

    /** Runs {@code arrival} after one trip across the network. */
    void travel(Runnable arrival) {
        transit.at(conditions.arrivalTime(), arrival);
    }

    @Override
    public Future<List<InetAddress>> resolve(String host) {
        return outcomeOf(() -> hosts.resolve(host));
    }

    @Override
    public Future<Wire> connect(SocketAddress remote, @Nullable InetSocketAddress local, ConnectOptions options) {
        Future<Wire> connected = loop.createFuture();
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
            connected.setException(failure);
        }
        return connected;
    }

    void refuse(Future<Wire> connected) {
        travel(() -> connected.trySetException(new ConnectException("Connection refused")));
    }

    @Override
    public Listener listen(SocketAddress local, ServerOptions options, Listener.Owner owner) throws IOException {
        SocketAddress address = listeners.free(checkKind(local), options.reusePort());
        MemoryListener listener = new MemoryListener(this, address, options, owner);
        listeners.take(address, options.reusePort(), listener);
        return listener;
    }

    @Override
    public Future<DatagramWire> openDatagram(
            InetSocketAddress local, @Nullable InetSocketAddress remote, DatagramOptions options) {
        return outcomeOf(() -> bind(local, remote, options));
    }

    private <T> Future<T> outcomeOf(Body<T, IOException> work) {
        Future<T> outcome = loop.createFuture();
        try {
            outcome.setResult(work.await());
        } catch (IOException failure) {
            outcome.setException(failure);
        }
        return outcome;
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
