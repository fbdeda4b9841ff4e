package io.asyncio.testing;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.net.DatagramOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A UDP socket in memory. It gives up one datagram in each pass, and drops what its buffer cannot hold. */
final class MemoryDatagramWire implements DatagramWire {
    private static final int LARGEST_DATAGRAM = 65507;

    private static final class Packet {
        final byte[] data;
        final InetSocketAddress sender;

        Packet(byte[] data, InetSocketAddress sender) {
            this.data = data;
            this.sender = sender;
        }

        /** Empty datagrams fill a buffer too. */
        int cost() {
            return Math.max(1, data.length);
        }
    }

    private final MemoryNetwork network;
    private final InetSocketAddress local;
    private final @Nullable InetSocketAddress remote;
    private final DatagramOptions options;
    private final Transit.Alarm alarm;
    private final ArrayDeque<Packet> input = new ArrayDeque<>();
    private @Nullable WireEvents events;
    private long buffered;
    private boolean reading;
    private boolean closed;

    MemoryDatagramWire(
            MemoryNetwork network,
            InetSocketAddress local,
            @Nullable InetSocketAddress remote,
            DatagramOptions options) {
        this.network = network;
        this.local = local;
        this.remote = remote;
        this.options = options;
        this.alarm = network.transit.new Alarm(this::poll);
    }

    @Override
    public void attach(WireEvents events) {
        this.events = events;
    }

    @Override
    public void send(byte[] data, InetSocketAddress recipient) {
        try {
            if (data.length > LARGEST_DATAGRAM) {
                throw new SocketException(
                        "Message too long: a datagram holds " + LARGEST_DATAGRAM + " bytes, not " + data.length);
            }
            if (isBroadcast(recipient.getAddress()) && !options.broadcast()) {
                throw new SocketException("Permission denied: a broadcast needs DatagramOptions.withBroadcast");
            }
            InetSocketAddress to = MemoryNetwork.destination(recipient);
            Packet packet = new Packet(data.clone(), MemoryNetwork.source(local, to));
            if (!network.conditions.losesDatagram()) {
                network.travel(() -> route(packet, to));
            }
        } catch (IOException failure) {
            fail(failure);
        }
    }

    private void route(Packet packet, InetSocketAddress to) {
        InetAddress address = to.getAddress();
        List<MemoryDatagramWire> reached = network.endpoints.reachedAt(to).stream()
                .filter(endpoint -> endpoint.hears(packet.sender, address))
                .toList();
        if (address.isMulticastAddress() || isBroadcast(address)) {
            reached.forEach(endpoint -> endpoint.receive(new Packet(packet.data.clone(), packet.sender)));
        } else if (!reached.isEmpty()) {
            MemoryNetwork.oneOf(reached, packet.sender).receive(packet);
        } else if (remote != null) {
            network.travel(() -> fail(new PortUnreachableException("Nothing listens at " + to)));
        }
    }

    private static boolean isBroadcast(InetAddress address) {
        return address.getHostAddress().equals("255.255.255.255");
    }

    private boolean hears(InetSocketAddress sender, InetAddress destination) {
        return (remote == null || remote.equals(sender) || isReplyFromWildcard(remote, sender))
                && (!destination.isMulticastAddress()
                        || options.memberships().stream()
                                .anyMatch(membership -> membership.group().equals(destination)));
    }

    /** A socket that is bound to every address answers from whichever one it was reached at. */
    private boolean isReplyFromWildcard(InetSocketAddress peer, InetSocketAddress sender) {
        return peer.getPort() == sender.getPort()
                && network.endpoints.reachedAt(peer).stream().anyMatch(network.endpoints.reachedAt(sender)::contains);
    }

    private void receive(Packet packet) {
        if (input.isEmpty() || buffered + packet.cost() <= network.conditions.bufferSize()) {
            input.add(packet);
            buffered += packet.cost();
            watch();
        }
    }

    private void fail(IOException error) {
        if (!closed) {
            requireNonNull(events).sendFailed(error);
        }
    }

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
        watch();
    }

    private void watch() {
        if (reading && !input.isEmpty()) {
            alarm.set(network.transit.now());
        }
    }

    private void poll() {
        if (reading && !input.isEmpty()) {
            Packet packet = input.remove();
            buffered -= packet.cost();
            requireNonNull(events).received(Message.datagram(packet.data, packet.sender), false);
            watch();
        }
    }

    @Override
    public long inFlight() {
        return 0;
    }

    @Override
    public void end(Ending how, boolean peerIsSending) {
        closed = true;
        input.clear();
        network.endpoints.release(local, this);
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return remote;
    }
}
