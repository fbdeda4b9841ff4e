package io.asyncio.internal.connect;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Backend;
import io.asyncio.internal.log.Log;
import io.asyncio.net.Protocol;
import io.asyncio.net.ProtocolFactory;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Resolves a server's addresses, and has it listen on all of them or on none. */
public final class Listening extends Opening<Server> {
    private final Backend backend;
    private final SocketServer server;
    private final List<SocketAddress> wanted;
    private final Set<SocketAddress> resolved = new LinkedHashSet<>();

    /** {@code clientLoops} is asked, on this loop, where each accepted connection is to live. */
    public Listening(
            Backend backend,
            ProtocolFactory<? extends Protocol> factory,
            List<? extends SocketAddress> addresses,
            ServerOptions options,
            Supplier<Backend> clientLoops) {
        super(backend.scheduler());
        if (addresses.isEmpty()) {
            throw new IllegalArgumentException("createServer needs an address; \"0.0.0.0\" or \"::\" means all");
        }
        if (addresses.stream().allMatch(UnixDomainSocketAddress.class::isInstance)) {
            Unfit.refuse(!options.reuseAddress(), "reuseAddress", "the Unix socket " + addresses.get(0));
            Unfit.refuse(options.reusePort(), "reusePort", "the Unix socket " + addresses.get(0));
            Unfit.refuse(options.keepAlive(), "keepAlive", "the Unix socket " + addresses.get(0));
        }
        backend.checkSpeaks(options.tls());
        this.backend = backend;
        this.server = new SocketServer(backend, requireNonNull(factory, "factory"), options, clientLoops);
        this.wanted = List.copyOf(addresses);
    }

    @Override
    protected void begin() throws IOException {
        resolveFrom(0);
    }

    private void resolveFrom(int index) throws IOException {
        if (index == wanted.size()) {
            listen();
        } else if (wanted.get(index) instanceof InetSocketAddress named) {
            then(backend.resolve(named), addresses -> {
                resolved.addAll(addresses);
                resolveFrom(index + 1);
            });
        } else {
            resolved.add(wanted.get(index));
            resolveFrom(index + 1);
        }
    }

    private void listen() throws IOException {
        Log.prepare();
        List<IOException> absent = new ArrayList<>();
        int pickedPort = 0;
        Set<SocketAddress> present = new HashSet<>();
        for (SocketAddress address : resolved) {
            if (!(address instanceof InetSocketAddress inet)
                    || backend.network().has(inet.getAddress())) {
                present.add(address);
            }
        }
        for (SocketAddress address : resolved) {
            if (isCoveredByIpv6Wildcard(address, present)) {
                continue;
            }
            boolean picks = address instanceof InetSocketAddress inet && inet.getPort() == 0;
            // All addresses share the port that the first one picked, so that port() speaks for them.
            SocketAddress local =
                    picks ? new InetSocketAddress(((InetSocketAddress) address).getAddress(), pickedPort) : address;
            try {
                SocketAddress bound = server.listenOn(local);
                pickedPort = picks ? ((InetSocketAddress) bound).getPort() : pickedPort;
            } catch (IOException | RuntimeException cause) {
                IOException failure = Addresses.bindFailed("listen on", local, cause);
                if (present.contains(address)) {
                    server.close();
                    throw failure;
                }
                absent.add(failure);
            }
        }
        if (server.addresses().isEmpty()) {
            throw absent.get(0);
        }
        server.open();
        deliver(server);
    }

    /** The JVM's IPv6 sockets always take IPv4 too, so the two wildcards cannot both be bound. */
    private static boolean isCoveredByIpv6Wildcard(SocketAddress address, Set<SocketAddress> present) {
        return address instanceof InetSocketAddress v4
                && v4.getAddress() instanceof Inet4Address
                && present.stream()
                        .anyMatch(other -> other instanceof InetSocketAddress v6
                                && v6.getAddress() instanceof Inet6Address
                                && v6.getAddress().isAnyLocalAddress()
                                && v6.getPort() == v4.getPort());
    }

    @Override
    public void resultDropped(Server dropped) {
        dropped.close();
    }
}
