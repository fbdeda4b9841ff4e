package io.asyncio.testing;

import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The addresses that are taken in one protocol, and who has each. */
final class Ports<T> {
    private static final int FIRST_PICKED = 32768;
    private static final int PICKABLE = 65536 - FIRST_PICKED;

    private record Holding<T>(long serial, SocketAddress address, boolean shared, T holder) {}

    /** By port, or by the whole address if it has none, and then by address: many hosts may use one port number. */
    private final Map<Object, Map<SocketAddress, List<Holding<T>>>> holdings = new HashMap<>();

    private long taken;
    private int picks;

    /** {@code wanted}, with a port in place of 0, if it can be bound. */
    SocketAddress free(SocketAddress wanted, boolean shared) throws BindException {
        if (wanted instanceof InetSocketAddress inet && inet.getPort() == 0) {
            for (int tries = 0; tries < PICKABLE; tries++) {
                int port = FIRST_PICKED + Math.floorMod(picks++, PICKABLE);
                if (!holdings.containsKey(port)) {
                    return new InetSocketAddress(inet.getAddress(), port);
                }
            }
            throw new BindException("No port is free");
        }
        for (Holding<T> other : near(wanted)) {
            if (!(shared && other.shared) && (covers(other.address, wanted) || covers(wanted, other.address))) {
                throw new BindException("Address already in use");
            }
        }
        return wanted;
    }

    void take(SocketAddress address, boolean shared, T holder) {
        holdings.computeIfAbsent(key(address), unused -> new HashMap<>())
                .computeIfAbsent(address, unused -> new ArrayList<>())
                .add(new Holding<>(taken++, address, shared, holder));
    }

    void release(SocketAddress address, T holder) {
        holdings.computeIfPresent(key(address), (port, byAddress) -> {
            byAddress.computeIfPresent(address, (unused, all) -> {
                all.removeIf(holding -> holding.holder.equals(holder));
                return all.isEmpty() ? null : all;
            });
            return byAddress.isEmpty() ? null : byAddress;
        });
    }

    /** Those that hear what is sent to {@code destination}. */
    List<T> reachedAt(SocketAddress destination) {
        return near(destination).stream()
                .filter(holding -> covers(holding.address, destination))
                .map(Holding::holder)
                .toList();
    }

    /** Those that may overlap {@code address}, in the order in which they came. */
    private List<Holding<T>> near(SocketAddress address) {
        Map<SocketAddress, List<Holding<T>>> byAddress = holdings.getOrDefault(key(address), Map.of());
        Collection<SocketAddress> places =
                address instanceof InetSocketAddress inet && !inet.getAddress().isAnyLocalAddress()
                        ? List.of(
                                inet,
                                new InetSocketAddress("0.0.0.0", inet.getPort()),
                                new InetSocketAddress("::", inet.getPort()))
                        : byAddress.keySet();
        return places.stream()
                .flatMap(place -> byAddress.getOrDefault(place, List.of()).stream())
                .sorted(Comparator.comparingLong(Holding::serial))
                .toList();
    }

    private static Object key(SocketAddress address) {
        return address instanceof InetSocketAddress inet ? Integer.valueOf(inet.getPort()) : address;
    }

    /** For two addresses of one port. The IPv6 wildcard takes IPv4 too, as it does on the JVM. */
    private static boolean covers(SocketAddress bound, SocketAddress other) {
        if (bound instanceof InetSocketAddress inet && inet.getAddress().isAnyLocalAddress()) {
            InetAddress target = ((InetSocketAddress) other).getAddress();
            return inet.getAddress() instanceof Inet6Address || !(target instanceof Inet6Address);
        }
        return bound.equals(other);
    }
}
