package io.asyncio.testing;

import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Listener;
import io.asyncio.internal.backend.Network;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Owner;
import io.asyncio.net.ServerOptions;
import java.net.SocketAddress;
import java.util.ArrayDeque;

/** A listening socket in memory. While its backlog is full, further connects wait. */
final class MemoryListener implements Listener {
    private static final int DEFAULT_BACKLOG = 4096;

    /** A connect that has reached the listener. */
    record Caller(SocketAddress from, SocketAddress to, Operation<Wire> connected) {}

    private record Established(MemoryWire wire) implements Accepted {
        @Override
        public Wire open(Network network) {
            return wire;
        }

        @Override
        public void refuse() {
            wire.end(Ending.CUT, false);
        }
    }

    private final MemoryNetwork network;
    private final SocketAddress address;
    private final int backlog;
    private final Owner owner;
    private final Transit.Alarm alarm;
    private final ArrayDeque<Caller> callers = new ArrayDeque<>();
    private final ArrayDeque<Established> established = new ArrayDeque<>();
    private boolean accepting;

    MemoryListener(MemoryNetwork network, SocketAddress address, ServerOptions options, Owner owner) {
        this.network = network;
        this.address = address;
        this.backlog = options.backlog().orElse(DEFAULT_BACKLOG);
        this.owner = owner;
        this.alarm = network.transit.new Alarm(this::accept);
    }

    void knock(Caller caller) {
        callers.add(caller);
        establish();
    }

    private void establish() {
        while (established.size() < backlog && !callers.isEmpty()) {
            Caller caller = callers.remove();
            if (!caller.connected.isDone()) {
                MemoryWire client = new MemoryWire(network, caller.from, caller.to);
                established.add(new Established(client.peer()));
                network.travel(() -> caller.connected.deliver(client));
            }
        }
        if (accepting && !established.isEmpty()) {
            alarm.set(network.transit.now());
        }
    }

    private void accept() {
        while (accepting && !established.isEmpty()) {
            owner.accepted(established.remove());
        }
        establish();
    }

    @Override
    public SocketAddress address() {
        return address;
    }

    @Override
    public void setAccepting(boolean accepting) {
        this.accepting = accepting;
        establish();
    }

    @Override
    public void close() {
        network.listeners.release(address, this);
        established.forEach(Established::refuse);
        established.clear();
        callers.forEach(caller -> network.refuse(caller.connected));
        callers.clear();
    }
}
