package io.asyncio.streams;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.runtime.LoopBinding;
import io.asyncio.internal.transport.OnlyQueues;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import io.asyncio.sync.AsyncEvent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A UDP endpoint for tasks, from {@link Streams#openDatagram}. It stays usable after a failed send or receive. */
public final class DatagramStream implements AutoCloseable {
    /** Beyond these, datagrams wait in the kernel, which drops what does not fit. */
    private static final int MOST_QUEUED = 64;

    final DatagramProtocol protocol = new Events();

    private final LoopBinding binding = new LoopBinding();
    private final WriteGate gate = new WriteGate();
    private final AsyncEvent arrival = new AsyncEvent();

    /** Each a {@link Datagram} or an {@link IOException}. */
    private final ArrayDeque<Object> arrivals = new ArrayDeque<>();

    private @Nullable DatagramTransport transport;
    private boolean sending;
    private @Nullable IOException sendError;

    DatagramStream() {}

    /**
     * Suspends until a datagram comes; returns null once the endpoint is closed. A cancellation loses nothing.
     *
     * @throws IOException for an error that the system reported, such as a connected peer's closed port
     */
    public @Nullable Datagram receive() throws IOException {
        binding.checkInTask("DatagramStream.receive");
        while (arrivals.isEmpty() && !gate.isLost()) {
            arrival.clear();
            arrival.await();
        }
        Object next = arrivals.poll();
        transport().resumeReading();
        Throwable failure = next == null ? gate.failure() : next instanceof IOException error ? error : null;
        if (failure != null) {
            throw StreamFailures.asIo(failure);
        }
        return (Datagram) next;
    }

    /** Suspends as {@link #send(byte[], InetSocketAddress)} does, sending to the connected peer. */
    public void send(byte[] data) throws IOException {
        InetSocketAddress peer = transport().remoteAddress();
        if (peer == null) {
            throw new IllegalStateException("send(data) needs a connected endpoint, and " + transport
                    + " has no peer; pass the recipient, or open it with DatagramOptions.remote");
        }
        send(data, peer);
    }

    /**
     * Suspends while earlier datagrams are backed up, then sends one. A cancelled call has sent nothing.
     *
     * @throws IOException if the endpoint is closed or the system refuses the datagram at once
     */
    public void send(byte[] data, InetSocketAddress recipient) throws IOException {
        binding.checkInTask("DatagramStream.send");
        while (gate.isPaused() && !gate.isLost()) {
            gate.awaitResume();
        }
        if (transport().isClosing()) {
            throw new SocketException("Cannot send on " + transport + ": it is closed");
        }
        sending = true;
        try {
            transport().sendTo(data, recipient);
        } finally {
            sending = false;
        }
        IOException error = sendError;
        if (error != null) {
            sendError = null;
            throw error;
        }
    }

    /** The address that it is bound to. */
    public InetSocketAddress localAddress() {
        return transport().localAddress();
    }

    /** The transport underneath. */
    public DatagramTransport transport() {
        return requireNonNull(transport);
    }

    /** Sends what is queued, in the background, and then closes. It never suspends or throws. Thread-safe. */
    @Override
    public void close() {
        binding.runOrSubmit(transport()::close);
    }

    private final class Events implements DatagramProtocol, OnlyQueues {
        @Override
        public void connectionMade(DatagramTransport made) {
            transport = made;
            binding.check("connectionMade");
        }

        @Override
        public void datagramReceived(byte[] data, InetSocketAddress sender) {
            arrived(new Datagram(data, sender));
        }

        @Override
        public void errorReceived(IOException error) {
            if (sending) {
                sendError = error;
            } else {
                arrived(error);
            }
        }

        private void arrived(Object next) {
            arrivals.add(next);
            arrival.set();
            if (arrivals.size() >= MOST_QUEUED) {
                transport().pauseReading();
            }
        }

        @Override
        public void pauseWriting() {
            gate.pause();
        }

        @Override
        public void resumeWriting() {
            gate.resume();
        }

        @Override
        public void connectionLost(@Nullable Throwable cause) {
            gate.lose(cause);
            arrival.set();
        }
    }
}
