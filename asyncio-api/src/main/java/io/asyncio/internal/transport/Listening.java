package io.asyncio.internal.transport;

import io.asyncio.internal.runtime.Log;
import io.asyncio.net.Server;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Resolves a server's addresses, and has it listen on all of them or on none. */
final class Listening extends Opening<Server> {
    private final SocketServer server;
    private final List<SocketAddress> wanted;
    private final Set<SocketAddress> resolved = new LinkedHashSet<>();

    Listening(LoopIo io, SocketServer server, List<SocketAddress> wanted) {
        super(io);
        this.server = server;
        this.wanted = wanted;
    }

    @Override
    void begin() throws IOException {
        resolveFrom(0);
    }

    private void resolveFrom(int index) throws IOException {
        if (index == wanted.size()) {
            listen();
        } else if (wanted.get(index) instanceof InetSocketAddress named) {
            then(io.resolve(named), addresses -> {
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
        for (SocketAddress address : resolved) {
            if (isCoveredByIpv6Wildcard(address)) {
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
                if (!isAbsentFromThisMachine(cause)) {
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
        opened(server);
    }

    /** The JVM's IPv6 sockets always take IPv4 too, so the two wildcards cannot both be bound. */
    private boolean isCoveredByIpv6Wildcard(SocketAddress address) {
        return address instanceof InetSocketAddress v4
                && v4.getAddress() instanceof Inet4Address
                && resolved.stream()
                        .anyMatch(other -> other instanceof InetSocketAddress v6
                                && v6.getAddress() instanceof Inet6Address
                                && v6.getAddress().isAnyLocalAddress()
                                && v6.getPort() == v4.getPort());
    }

    /** As with "localhost" naming ::1 where IPv6 is off. The JDK gives no code for this, only the system's words. */
    private static boolean isAbsentFromThisMachine(Throwable cause) {
        String message = String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT);
        return message.contains("assign requested address") || message.contains("ipv6 not available");
    }

    @Override
    protected void resultDropped(Server dropped) {
        dropped.close();
    }
}
