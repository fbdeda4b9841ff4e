package io.asyncio.net;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a UDP endpoint is bound, whom it is connected to, or both. Immutable: each {@code with…} method returns a
 * changed copy.
 */
@CheckReturnValue
public final class DatagramOptions {
    private @Nullable InetSocketAddress localAddress;
    private @Nullable InetSocketAddress remoteAddress;
    private boolean broadcast;
    private boolean reusePort;
    private Map<SocketOption<?>, Object> socketOptions = Map.of();
    private List<Membership> memberships = List.of();

    /**
     * A multicast group to join.
     *
     * @param group its address
     * @param networkInterface where to join it
     */
    public record Membership(InetAddress group, NetworkInterface networkInterface) {}

    private DatagramOptions() {}

    private DatagramOptions with(Consumer<DatagramOptions> change) {
        DatagramOptions copy = new DatagramOptions();
        copy.localAddress = localAddress;
        copy.remoteAddress = remoteAddress;
        copy.broadcast = broadcast;
        copy.reusePort = reusePort;
        copy.socketOptions = socketOptions;
        copy.memberships = memberships;
        change.accept(copy);
        return copy;
    }

    /** An endpoint that hears anyone at this address, as a server does; port 0 picks one. */
    public static DatagramOptions local(String host, int port) {
        return new DatagramOptions().with(copy -> copy.localAddress = InetSocketAddress.createUnresolved(host, port));
    }

    /** An endpoint that talks to this peer alone, as a client does. */
    public static DatagramOptions remote(String host, int port) {
        return new DatagramOptions().withRemote(host, port);
    }

    /** Connects it: datagrams from others are dropped, and a closed port at the peer is noticed. */
    public DatagramOptions withRemote(String host, int port) {
        return with(copy -> copy.remoteAddress = InetSocketAddress.createUnresolved(host, port));
    }

    /** {@code SO_BROADCAST}, which sending to a broadcast address needs. Off by default. */
    public DatagramOptions withBroadcast(boolean broadcast) {
        return with(copy -> copy.broadcast = broadcast);
    }

    /** {@code SO_REUSEPORT}, so that several endpoints share a port. Off by default. */
    public DatagramOptions withReusePort(boolean reusePort) {
        return with(copy -> copy.reusePort = reusePort);
    }

    /** Also joins a multicast group. Multicast datagrams are sent through the first group's interface. */
    public DatagramOptions withMulticastGroup(InetAddress group, NetworkInterface networkInterface) {
        if (!group.isMulticastAddress()) {
            throw new IllegalArgumentException(
                    group.getHostAddress() + " is not a multicast address; those lie in 224.0.0.0/4 and ff00::/8");
        }
        List<Membership> more = new ArrayList<>(memberships);
        more.add(new Membership(group, networkInterface));
        return with(copy -> copy.memberships = List.copyOf(more));
    }

    /** See {@link #local}. Not resolved yet. */
    public @Nullable InetSocketAddress localAddress() {
        return localAddress;
    }

    /** See {@link #withRemote}. Not resolved yet. */
    public @Nullable InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    /** See {@link #withBroadcast}. */
    public boolean broadcast() {
        return broadcast;
    }

    /** See {@link #withReusePort}. */
    public boolean reusePort() {
        return reusePort;
    }

    /** See {@link #withMulticastGroup}. */
    public List<Membership> memberships() {
        return memberships;
    }

    /**
     * Sets {@code option} on the socket before it binds: one of {@code StandardSocketOptions}, or of
     * {@code jdk.net.ExtendedSocketOptions}. If the socket has no such option, opening it fails.
     */
    public <T> DatagramOptions withOption(SocketOption<T> option, T value) {
        return with(copy -> copy.socketOptions = OptionChecks.plus(
                socketOptions, option, value, StandardSocketOptions.SO_BROADCAST, StandardSocketOptions.SO_REUSEPORT));
    }

    /** See {@link #withOption}. */
    public Map<SocketOption<?>, Object> socketOptions() {
        return socketOptions;
    }

    @Override
    public String toString() {
        return "DatagramOptions[localAddress=" + localAddress + ", remoteAddress=" + remoteAddress + ", broadcast="
                + broadcast + ", reusePort=" + reusePort + ", memberships=" + memberships + ", socketOptions="
                + socketOptions + "]";
    }
}
