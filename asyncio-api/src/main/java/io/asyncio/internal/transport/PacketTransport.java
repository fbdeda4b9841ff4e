package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.DatagramWire;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import io.asyncio.net.ReceivedDatagram;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@link DatagramTransport} over a {@link DatagramWire}. */
public final class PacketTransport extends AbstractTransport<DatagramProtocol> implements DatagramTransport {
    private final DatagramWire wire;
    private boolean sending;
    private @Nullable Arrival sendError;

    public PacketTransport(Scheduler scheduler, DatagramWire wire) {
        super(scheduler, TransportSettings.CLIENT);
        this.wire = wire;
        wire.attach(this);
    }

    /** On the loop's thread: calls {@code connectionMade}. Input waits for {@link #startReading}. */
    public void open(DatagramProtocol first) {
        open(first, target -> target.connectionMade(this));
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
        if (!phase.takesOutput()) {
            noteDroppedWrite(data.length);
            return;
        }
        written += data.length;
        sending = true;
        try {
            scheduler.onLoop(() -> wire.send(data, recipient));
        } finally {
            sending = false;
        }
        Arrival error = sendError;
        if (error != null) {
            sendError = null;
            deliver(error);
        }
        checkHighMark();
    }

    /** The socket is still usable. */
    @Override
    public void sendFailed(Throwable cause) {
        if (sending && sendError == null) {
            sendError = Message.failure(cause);
        } else if (phase == Phase.CLOSING) {
            tellBeforeTheEnd(cause);
        } else {
            received(Message.failure(cause), false);
        }
    }

    /** A wire may learn late that a send has failed, and that datagram must not vanish unmentioned. */
    private void tellBeforeTheEnd(Throwable cause) {
        scheduler.soon(() -> call("errorReceived", target -> target.errorReceived(asIo(cause))));
    }

    @Override
    public void close() {
        scheduler.checkThread("Transport.close");
        if (phase == Phase.OPEN) {
            for (Arrival held : takeUndelivered()) {
                if (((Message) held).value() instanceof Message.Failure failure) {
                    tellBeforeTheEnd(failure.cause());
                }
            }
        }
        super.close();
    }

    @Override
    public void inputEnded(@Nullable IOException flaw) {
        // Datagrams have no end.
    }

    @Override
    public void wireEnded(@Nullable Throwable cause) {
        wireGone = true;
        failure = cause;
        if (phase != Phase.OPENING) {
            end(Ending.ABORT, cause);
        }
    }

    @Override
    void deliver(Arrival arrival) {
        Object value = ((Message) arrival).value();
        if (value instanceof ReceivedDatagram datagram) {
            InetSocketAddress sender = (InetSocketAddress) datagram.sender();
            invoke("datagramReceived", target -> target.datagramReceived(datagram.data(), sender));
        } else {
            Throwable cause = ((Message.Failure) value).cause();
            invoke("errorReceived", target -> target.errorReceived(asIo(cause)));
        }
    }

    private static IOException asIo(Throwable cause) {
        return cause instanceof IOException io ? io : new IOException(cause);
    }

    /** What cannot be delivered waits in the kernel, which drops what does not fit. */
    @Override
    boolean wantsInput() {
        return super.wantsInput() && inbound.isEmpty();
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
