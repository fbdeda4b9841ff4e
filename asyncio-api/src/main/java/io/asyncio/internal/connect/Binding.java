package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.transport.PacketTransport;
import io.asyncio.net.DatagramEndpoint;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.ProtocolFactory;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens a UDP endpoint on the first pair of its local and remote addresses that works. */
public final class Binding<P extends DatagramProtocol> extends Opening<DatagramEndpoint<P>> {
    private final Backend backend;
    private final ProtocolFactory<P> factory;
    private final DatagramOptions options;
    private final ArrayDeque<Pair> untried = new ArrayDeque<>();
    private final List<IOException> failures = new ArrayList<>();

    private @Nullable DatagramWire unopened;

    private record Pair(InetSocketAddress local, @Nullable InetSocketAddress remote) {}

    public Binding(Backend backend, ProtocolFactory<P> factory, DatagramOptions options) {
        super(backend.scheduler());
        this.backend = backend;
        this.factory = requireNonNull(factory, "factory");
        this.options = options;
    }

    @Override
    protected void begin() {
        then(
                backend.resolve(options.localAddress()),
                locals -> then(backend.resolve(options.remoteAddress()), remotes -> {
                    untried.addAll(pairs(locals, remotes));
                    if (untried.isEmpty()) {
                        throw new SocketException("Cannot reach " + Addresses.show(options.remoteAddress()) + " from "
                                + Addresses.show(options.localAddress()) + ": one is IPv4 and the other IPv6");
                    }
                    attempt();
                }));
    }

    private static List<Pair> pairs(List<InetSocketAddress> locals, List<InetSocketAddress> remotes)
            throws UnknownHostException {
        List<Pair> pairs = new ArrayList<>();
        if (remotes.isEmpty()) {
            locals.forEach(local -> pairs.add(new Pair(local, null)));
        }
        for (InetSocketAddress remote : remotes) {
            if (locals.isEmpty()) {
                InetAddress any =
                        InetAddress.getByAddress(new byte[remote.getAddress().getAddress().length]);
                pairs.add(new Pair(new InetSocketAddress(any, 0), remote));
            }
            locals.stream()
                    .filter(local -> Connecting.isSameFamily(local, remote))
                    .forEach(local -> pairs.add(new Pair(local, remote)));
        }
        return pairs;
    }

    private void attempt() {
        Pair pair = untried.remove();
        then(
                backend.network().openDatagram(pair.local, pair.remote, options),
                this::bound,
                cause -> failed(pair, cause));
    }

    private void failed(Pair pair, Throwable cause) {
        failures.add(
                pair.remote == null || cause instanceof BindException
                        ? Addresses.bindFailed("bind", pair.local, cause)
                        : Addresses.connectFailed(pair.remote, null, cause));
        if (untried.isEmpty()) {
            failWithAll(failures);
        } else {
            attempt();
        }
    }

    private void bound(DatagramWire wire) throws Exception {
        unopened = wire;
        P protocol = create(factory);
        PacketTransport transport = new PacketTransport(scheduler, wire);
        unopened = null;
        transport.open(protocol);
        deliver(new DatagramEndpoint<>(transport, protocol));
        scheduler.soon(transport::startReading);
    }

    @Override
    protected void abandon() {
        if (unopened != null) {
            unopened.abort();
        }
    }

    @Override
    public void resultDropped(DatagramEndpoint<P> endpoint) {
        endpoint.transport().close();
    }
}
