package io.asyncio.streams;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Message;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.MessageQueue;
import io.asyncio.internal.flow.StreamFailures;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.OnlyQueues;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import io.asyncio.net.ReceivedDatagram;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A UDP endpoint for tasks, from {@link Streams#openDatagram}. It stays usable after a failed send or receive. */
public final class DatagramStream implements AutoCloseable {
    /** A short datagram takes about as long to send as one of this size. */
    private static final int LEAST_COST = 1024;

    /** Beyond these, datagrams wait in the kernel, which drops what does not fit. */
    private static final int MOST_QUEUED = 64;

    final DatagramProtocol protocol = new Events();

    private final LoopBinding binding = new LoopBinding();
    private final Gate gate = new Gate();
    private final MessageQueue arrivals = new MessageQueue(MOST_QUEUED);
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
        Object next = arrivals.take();
        if (next instanceof Message.Failure error) {
            throw StreamFailures.anew(error.cause(), error.cause());
        }
        return next instanceof ReceivedDatagram datagram
                ? new Datagram(datagram.data(), (InetSocketAddress) datagram.sender())
                : null;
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
     * Suspends while earlier datagrams are backed up, then sends one. So that a flood shares the loop, it also suspends
     * once after a MiB, or 1,024 short datagrams, in one iteration. It sends what {@code data} held at the call. A
     * cancelled call has sent nothing.
     *
     * @throws IOException if the endpoint is closed or the system refuses the datagram at once
     */
    public void send(byte[] data, InetSocketAddress recipient) throws IOException {
        binding.checkInTask("DatagramStream.send");
        Scheduler scheduler = requireNonNull(Scheduler.running());
        // Another task may refill the array while this one waits.
        byte[] bytes = gate.hasRoom(scheduler) ? data : data.clone();
        gate.awaitRoom(transport(), scheduler);
        gate.noteWritten(Math.max(data.length, LEAST_COST));
        sending = true;
        try {
            transport().sendTo(bytes, recipient);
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
            arrivals.attach(made, gate);
        }

        @Override
        public void datagramReceived(byte[] data, InetSocketAddress sender) {
            queue(Message.datagram(data, sender));
        }

        @Override
        public void errorReceived(IOException error) {
            if (sending) {
                sendError = error;
            } else {
                queue(Message.failure(error));
            }
        }

        @Override
        public void queue(Message message) {
            arrivals.add(message);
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
            arrivals.endBy(gate.lose(transport, cause));
        }
    }
}
