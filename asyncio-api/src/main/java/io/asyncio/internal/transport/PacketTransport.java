package io.asyncio.internal.transport;

import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramTransport} over a {@link DatagramWire}. */
public final class PacketTransport extends AbstractTransport<DatagramProtocol> implements DatagramTransport {
    private final DatagramWire wire;
    private final ArrayDeque<Event> held = new ArrayDeque<>();
    private boolean sending;
    private @Nullable IOException sendError;

    private record Event(String name, Callback<DatagramProtocol> callback) {}

    private PacketTransport(LoopIo io, DatagramWire wire, DatagramProtocol protocol) {
        super(io, protocol, TransportSettings.CLIENT);
        this.wire = wire;
    }

    /** On the loop's thread: calls {@code connectionMade}. Input waits for {@link #startReading}. */
    public static PacketTransport open(LoopIo io, DatagramWire wire, DatagramProtocol protocol) {
        PacketTransport transport = new PacketTransport(io, wire, protocol);
        wire.attach(transport);
        transport.open(target -> target.connectionMade(transport));
        return transport;
    }

    @Override
    DatagramWire wire() {
        return wire;
    }

    @Override
    public void sendTo(byte[] data) {
        scheduler.checkThread("DatagramTransport.sendTo");
        InetSocketAddress peer = wire.remoteAddress();
        if (peer != null) {
            send(data, peer);
        } else if (!hasEnded()) {
            IllegalStateException misuse = new IllegalStateException("sendTo(data) needs a connected endpoint, and "
                    + this + " has no peer; pass the recipient, or open it with DatagramOptions.remote");
            report("A datagram had no recipient", misuse);
            end(Ending.ABORT, misuse);
        }
    }

    @Override
    public void sendTo(byte[] data, InetSocketAddress recipient) {
        scheduler.checkThread("DatagramTransport.sendTo");
        InetSocketAddress peer = wire.remoteAddress();
        if (recipient.isUnresolved()) {
            throw new IllegalArgumentException("Cannot send to the unresolved " + Addresses.show(recipient)
                    + "; resolve it with loop.getAddrInfo");
        }
        if (peer != null && !peer.equals(recipient)) {
            throw new IllegalArgumentException("Cannot send to " + Addresses.show(recipient) + " on " + this
                    + "; to reach several peers, open it with DatagramOptions.local");
        }
        send(data, recipient);
    }

    private void send(byte[] data, InetSocketAddress recipient) {
        if (!takesOutput()) {
            noteDroppedWrite();
            return;
        }
        written += data.length;
        sending = true;
        try {
            scheduler.onLoop(() -> wire.send(data, recipient));
        } finally {
            sending = false;
        }
        IOException error = sendError;
        if (error != null) {
            sendError = null;
            invoke("errorReceived", target -> target.errorReceived(error));
        }
        checkHighMark();
    }

    // What the wire calls

    public void received(byte[] data, InetSocketAddress sender) {
        offer("datagramReceived", target -> target.datagramReceived(data, sender));
    }

    /** A send or a receive failed, and the socket is still usable. */
    public void errorReceived(IOException error) {
        if (sending && sendError == null) {
            sendError = error;
        } else {
            offer("errorReceived", target -> target.errorReceived(error));
        }
    }

    /** The socket is closed. */
    public void wireEnded(@Nullable Throwable cause) {
        end(Ending.ABORT, cause);
    }

    /** Ends this transport, and leaves the wire open. */
    public void leave() {
        end(Ending.LEAVE, null);
    }

    private void offer(String name, Callback<DatagramProtocol> callback) {
        if (mayDeliverNow()) {
            int readyBefore = scheduler.readyCount();
            call(name, callback);
            noteDelivery(readyBefore);
        } else if (state == State.OPEN) {
            held.addLast(new Event(name, callback));
            deliverSoon();
            syncSoon();
        }
    }

    @Override
    boolean hasHeld() {
        return !held.isEmpty();
    }

    @Override
    void deliverHeld() {
        Event event = held.removeFirst();
        call(event.name, event.callback);
    }

    @Override
    boolean holdsEnough() {
        return hasHeld();
    }

    @Override
    public long writeBufferSize() {
        return takesOutput() ? wire.inFlight() : 0;
    }

    @Override
    boolean canPush() {
        return false;
    }

    @Override
    void push() {
        // Each datagram goes to the wire inside sendTo.
    }

    @Override
    void discardOutput() {
        // The wire holds it all.
    }

    @Override
    void release(Ending how) {
        held.clear();
        if (how != Ending.LEAVE) {
            wire.abort();
        }
    }

    @Override
    void afterCallbackFailure(Throwable failure) {
        // One sender's datagram must not end the endpoint for all.
    }

    @Override
    public InetSocketAddress localAddress() {
        return wire.localAddress();
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return wire.remoteAddress();
    }
}
