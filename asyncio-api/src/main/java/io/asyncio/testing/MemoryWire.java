package io.asyncio.testing;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.runtime.Clock;
import io.asyncio.internal.transport.ArrayChunk;
import io.asyncio.internal.transport.Network;
import io.asyncio.internal.transport.Outbox;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.Wire;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection in memory, which acts as a TCP socket does: bytes to a closed end are answered with a reset,
 * and a reset shows to a reader behind the bytes that came before it, and to a writer at once.
 */
final class MemoryWire implements Wire {
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final MemoryNetwork network;
    private final SocketAddress local;
    private final MemoryWire peer;
    private final Pipe input = new Pipe();
    private final Transit.Alarm alarm;
    private @Nullable StreamTransport transport;
    private ByteBuffer unsent = ByteBuffer.allocate(0);
    private boolean reading;
    private boolean inputEnded;
    private boolean closed;
    private boolean severed;

    /** Bytes that will never be read. They take up room, or a sender could go on for ever before the reset comes. */
    private int lost;

    /** Until when a closed end drops input quietly. */
    private long lingerUntil = Long.MIN_VALUE;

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
    public void attach(StreamTransport transport) {
        this.transport = transport;
    }

    // Output

    @Override
    public void send(Outbox outbox) {
        ByteBuffer bytes = ByteBuffer.allocate(outbox.bytesAhead(MAX_CHUNK));
        outbox.takeBytes(bytes.capacity(), bytes, ByteBuffer::put);
        send(bytes.flip());
    }

    @Override
    public void send(byte[] data, int offset, int length) {
        send(ByteBuffer.wrap(Arrays.copyOfRange(data, offset, offset + length)));
    }

    private void send(ByteBuffer bytes) {
        if (network.conditions.resetsSend()) {
            sever();
        }
        unsent = bytes;
        flush();
        watch();
    }

    private void flush() {
        if (closed || severed || input.resetArrival() <= now()) {
            unsent = ByteBuffer.allocate(0);
            requireNonNull(transport).sendFailed(new SocketException("Connection reset"));
        } else if (room() > 0) {
            int count = Math.min(unsent.remaining(), room());
            peer.receive(unsent.slice(unsent.position(), count));
            unsent.position(unsent.position() + count);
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
        }
    }

    @Override
    public long inFlight() {
        return unsent.remaining();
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
        StreamTransport owner = requireNonNull(transport);
        if (reading && !inputEnded && input.nextArrival() <= now()) {
            read(owner);
        }
        if (unsent.hasRemaining()) {
            flush();
            owner.sent();
        }
        watch();
    }

    private void read(StreamTransport owner) {
        if (input.size() > 0) {
            byte[] bytes = input.take(network.conditions.readSize(), now());
            peer.watch();
            owner.received(new ArrayChunk(bytes));
            owner.readComplete();
        } else {
            inputEnded = true;
            if (input.endsInEof()) {
                owner.eofReceived();
            } else {
                owner.wireEnded(new SocketException("Connection reset"));
            }
        }
    }

    // Ending

    @Override
    public void close(boolean inputDropped) {
        if (!closed) {
            lingerUntil = inputDropped || input.size() > 0 ? Clock.plus(now(), LINGER) : Long.MIN_VALUE;
            release();
            shutdownOutput();
        }
    }

    @Override
    public void abort() {
        if (input.size() > 0 && input.nextArrival() <= now()) {
            reset();
        } else if (!closed) {
            release();
            shutdownOutput();
        }
    }

    @Override
    public void reset() {
        if (!closed) {
            release();
            sendReset();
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

    private void release() {
        closed = true;
        unsent = ByteBuffer.allocate(0);
        input.discardBytes();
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
