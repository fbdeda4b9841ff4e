package io.asyncio.internal.transport;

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
final class Binding<P extends DatagramProtocol> extends Opening<DatagramEndpoint<P>> {
    private final ProtocolFactory<P> factory;
    private final DatagramOptions options;
    private final ArrayDeque<Pair> untried = new ArrayDeque<>();
    private final List<IOException> failures = new ArrayList<>();

    private record Pair(InetSocketAddress local, @Nullable InetSocketAddress remote) {}

    Binding(LoopIo io, ProtocolFactory<P> factory, DatagramOptions options) {
        super(io);
        this.factory = factory;
        this.options = options;
    }

    @Override
    void begin() {
        then(
                io.resolve(options.localAddress()),
                locals -> then(io.resolve(options.remoteAddress()), remotes -> {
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
                io.network().openDatagram(pair.local, pair.remote, options),
                this::bound,
                cause -> failed(pair, cause),
                DatagramWire::abort);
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
        P protocol = LoopIo.create(factory, wire);
        PacketTransport transport = PacketTransport.open(io, wire, protocol);
        opened(new DatagramEndpoint<>(transport, protocol));
        loop().callSoon(transport::startReading);
    }

    @Override
    protected void resultDropped(DatagramEndpoint<P> endpoint) {
        endpoint.transport().close();
    }
}
