package io.asyncio.testing;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * How the network of a {@link VirtualLoop} behaves. Immutable: each {@code with…} method returns a changed copy. Every
 * random choice comes from the seed, so the same program with the same options sees the same faults.
 */
@CheckReturnValue
public final class NetworkOptions {
    /** A network that is instant and faultless, with buffers of 64 KiB. */
    public static final NetworkOptions DEFAULT = new NetworkOptions();

    long seed;
    Duration leastLatency = Duration.ZERO;
    Duration mostLatency = Duration.ZERO;
    int bufferSize = 64 * 1024;

    /** 0 if streams are not fragmented. */
    int largestFragment;

    double resetChance;
    double datagramLoss;
    Map<String, List<InetAddress>> hosts = Map.of();

    private NetworkOptions() {}

    private NetworkOptions with(Consumer<NetworkOptions> change) {
        NetworkOptions copy = new NetworkOptions();
        copy.seed = seed;
        copy.leastLatency = leastLatency;
        copy.mostLatency = mostLatency;
        copy.bufferSize = bufferSize;
        copy.largestFragment = largestFragment;
        copy.resetChance = resetChance;
        copy.datagramLoss = datagramLoss;
        copy.hosts = hosts;
        change.accept(copy);
        return copy;
    }

    /** The seed of every random choice. 0 by default. */
    public NetworkOptions withSeed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** How long anything takes to travel one way, on the virtual clock. A connect takes a round trip. */
    public NetworkOptions withLatency(Duration latency) {
        return withLatency(latency, latency);
    }

    /** A random latency for each send. A stream's bytes stay in order; datagrams may overtake each other. */
    public NetworkOptions withLatency(Duration least, Duration most) {
        if (least.isNegative() || most.compareTo(least) < 0) {
            throw new IllegalArgumentException(
                    "A latency needs 0 <= least <= most, but least is " + least + " and most is " + most);
        }
        return with(copy -> {
            copy.leastLatency = least;
            copy.mostLatency = most;
        });
    }

    /**
     * How many unread bytes the network holds for one receiver. Beyond them a stream's output backs up in its
     * transport, and a datagram is dropped. 64 KiB by default.
     */
    public NetworkOptions withBufferSize(int bytes) {
        return with(copy -> copy.bufferSize = positive("bufferSize", bytes));
    }

    /** Delivers streams in pieces of a random size from 1 to {@code largest} bytes. With 1, a byte at a time. */
    public NetworkOptions withFragments(int largest) {
        return with(copy -> copy.largestFragment = positive("The largest fragment", largest));
    }

    /** The chance, from 0 to 1, that a send on a stream is lost and resets the connection at both ends. */
    public NetworkOptions withResets(double chance) {
        return with(copy -> copy.resetChance = chance("resets", chance));
    }

    /** The chance, from 0 to 1, that a datagram is lost. */
    public NetworkOptions withDatagramLoss(double chance) {
        return with(copy -> copy.datagramLoss = chance("datagram loss", chance));
    }

    /** Makes {@code name} resolve to these IP addresses, in this order. With none, the host is unknown. */
    public NetworkOptions withHost(String name, String... addresses) {
        List<InetAddress> resolved = new ArrayList<>();
        for (String address : addresses) {
            try {
                resolved.add(InetAddress.getByAddress(name, Hosts.parse(address).getAddress()));
            } catch (UnknownHostException cause) {
                throw new IllegalArgumentException(
                        "The host " + name + " needs IP addresses such as 10.0.0.1 or ::1, not " + address, cause);
            }
        }
        Map<String, List<InetAddress>> more = new HashMap<>(hosts);
        more.put(name.toLowerCase(Locale.ROOT), List.copyOf(resolved));
        return with(copy -> copy.hosts = Map.copyOf(more));
    }

    private static int positive(String subject, int value) {
        if (value <= 0) {
            throw new IllegalArgumentException(subject + " must be 1 or more, not " + value);
        }
        return value;
    }

    private static double chance(String subject, double value) {
        if (!(value >= 0 && value <= 1)) {
            throw new IllegalArgumentException("The chance of " + subject + " must be from 0 to 1, not " + value);
        }
        return value;
    }

    @Override
    public String toString() {
        return "NetworkOptions[seed=" + seed + ", latency=" + leastLatency + ".." + mostLatency + ", bufferSize="
                + bufferSize + ", fragments=" + (largestFragment == 0 ? "off" : largestFragment) + ", resets="
                + resetChance + ", datagramLoss=" + datagramLoss + "]";
    }
}
