package io.asyncio.testing;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Network;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.scheduler.Clock;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection in memory, which acts as a TCP socket does: bytes to a closed end are answered with a reset,
 * and a reset shows to a reader behind the bytes that came before it, and to a writer at once.
 */
final class MemoryWire implements Wire {
    private final MemoryNetwork network;
    private final SocketAddress local;
    private final MemoryWire peer;
    private final Pipe input = new Pipe();
    private final Transit.Alarm alarm;
    private @Nullable WireEvents events;
    private ByteBuffer unsent = ByteBuffer.allocate(0);
    private boolean reading;
    private boolean inputEnded;
    private boolean hasSent;
    private boolean closed;
    private boolean severed;

    /** Bytes that will never be read. They take up room, or a sender could go on for ever before the reset comes. */
    private int lost;

    /** Until when a closed end drops input quietly, and how far more input can put that off. */
    private long lingerUntil = Long.MIN_VALUE;

    private long lingerLimit;

    /** Makes both ends. */
    MemoryWire(MemoryNetwork network, SocketAddress local, SocketAddress remote) {
        this.network = network;
        this.local = local;
        this.alarm = network.transit.new Alarm(this::poll);
        this.peer = new MemoryWire(remote, this);
    }

    private MemoryWire(SocketAddress local, MemoryWire peer) {
        this.network = peer.network;
        this.local = local;
        this.alarm = network.transit.new Alarm(this::poll);
        this.peer = peer;
    }

    boolean isOn(Network candidate) {
        return network == candidate;
    }

    MemoryWire peer() {
        return peer;
    }

    @Override
    public void attach(WireEvents events) {
        this.events = events;
    }

    // Output

    @Override
    public void send(Outbox outbox) {
        ByteBuffer bytes = ByteBuffer.allocate(outbox.bytesAhead(MAX_CHUNK));
        outbox.takeBytes(bytes.capacity(), bytes, ByteBuffer::put);
        sendOwn(bytes.flip());
    }

    @Override
    public void send(ByteBuffer data) {
        sendOwn(ByteBuffer.wrap(Chunk.bytesOf(data)));
    }

    private void sendOwn(ByteBuffer bytes) {
        if (network.conditions.resetsSend()) {
            sever();
        }
        hasSent = true;
        unsent = bytes;
        transfer();
        watch();
    }

    private void transfer() {
        if (closed || severed || input.resetArrival() <= now()) {
            unsent = ByteBuffer.allocate(0);
            requireNonNull(events).sendFailed(new SocketException("Connection reset"));
        } else if (room() > 0) {
            int count = Math.min(unsent.remaining(), room());
            ByteBuffer piece = unsent.slice(unsent.position(), count);
            // An unread slice would keep all of a large write alive.
            peer.receive(count == unsent.capacity() ? piece : ByteBuffer.wrap(Chunk.bytesOf(piece)));
            unsent.position(unsent.position() + count);
            unsent = unsent.hasRemaining() ? unsent : ByteBuffer.allocate(0);
        }
    }

    private int room() {
        return network.conditions.bufferSize() - peer.input.size() - peer.lost;
    }

    private void receive(ByteBuffer bytes) {
        if (severed) {
            // These bytes come behind the reset, which is on its way to their sender.
            lost += bytes.remaining();
        } else if (!closed) {
            input.add(bytes, network.conditions.arrivalTime());
            watch();
        } else if (now() >= lingerUntil) {
            lost += bytes.remaining();
            sendReset();
        } else {
            lingerUntil = Math.min(lingerLimit, Clock.plus(now(), LINGER_QUIET));
        }
    }

    @Override
    public long inFlight() {
        return unsent.remaining();
    }

    @Override
    public long outputFootprint() {
        return unsent.capacity();
    }

    @Override
    public boolean canShutdownOutput() {
        return true;
    }

    @Override
    public void shutdownOutput() {
        peer.input.addEof(network.conditions.arrivalTime());
        peer.watch();
    }

    // Polling

    @Override
    public void setReading(boolean reading) {
        this.reading = reading;
        watch();
    }

    /** Sets the alarm for when this end can next read or write. */
    private void watch() {
        if (!closed && reading && !inputEnded) {
            alarm.set(input.nextArrival());
        }
        if (unsent.hasRemaining()) {
            alarm.set(severed || room() > 0 ? now() : input.resetArrival());
        }
    }

    private void poll() {
        if (closed) {
            return;
        }
        WireEvents owner = requireNonNull(events);
        if (reading && !inputEnded && input.nextArrival() <= now()) {
            read(owner);
        }
        if (unsent.hasRemaining()) {
            transfer();
            owner.progressed();
        }
        watch();
    }

    private void read(WireEvents owner) {
        if (input.size() > 0) {
            byte[] bytes = input.take(network.conditions.readSize(), now());
            peer.watch();
            owner.received(new ArrayChunk(bytes), true);
            owner.readComplete();
        } else {
            inputEnded = true;
            if (input.endsInEof()) {
                owner.inputEnded(null);
            } else {
                owner.wireEnded(new SocketException("Connection reset"));
            }
        }
    }

    // Ending

    @Override
    public void end(Ending how, boolean peerIsSending) {
        if (closed || how == Ending.LEAVE) {
            return;
        }
        boolean unread = input.size() > 0 && input.nextArrival() <= now();
        boolean cut = how == Ending.CUT || (how == Ending.ABORT && (unread || unsent.hasRemaining()));
        if (how == Ending.END && (hasSent || peerIsSending || input.size() > 0)) {
            lingerUntil = Clock.plus(now(), LINGER_QUIET);
            lingerLimit = Clock.plus(now(), LINGER_LIMIT);
        }
        closed = true;
        unsent = ByteBuffer.allocate(0);
        input.discardBytes();
        peer.watch();
        if (cut) {
            sendReset();
        } else {
            shutdownOutput();
        }
    }

    /** The network resets the connection: this end knows at once, and the other when the news arrives. */
    void sever() {
        severed = true;
        input.addReset(now());
        watch();
        sendReset();
    }

    private void sendReset() {
        peer.input.addReset(network.conditions.arrivalTime());
        peer.watch();
    }

    private long now() {
        return network.transit.now();
    }

    @Override
    public SocketAddress localAddress() {
        return local;
    }

    @Override
    public SocketAddress remoteAddress() {
        return peer.local;
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        return type == MemoryWire.class ? type.cast(this) : null;
    }
}
