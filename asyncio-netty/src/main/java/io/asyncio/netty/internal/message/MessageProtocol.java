package io.asyncio.netty.internal.message;

import static io.asyncio.netty.internal.message.RoutineMessages.NOT_ROUTINE;
import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Message;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.Session;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.transport.OnlyQueues;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.netty.internal.wire.ChannelWire;
import io.asyncio.netty.internal.wire.NettyParcel.Unencoded;
import io.netty.channel.ChannelHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The protocol behind a {@code MessageStream}, and the work of that stream's methods. */
public final class MessageProtocol<M> implements Protocol, OnlyQueues {
    /** Serves the connection, in a task of its own. */
    public interface Served<M> {
        void run(MessageProtocol<M> connection) throws Exception;
    }

    private final Class<M> inbound;
    private final List<ChannelHandler> codecs;
    private final @Nullable Served<M> session;
    private final Gate gate = new Gate();
    private @Nullable Parts<M> parts;
    private @Nullable RuntimeException setUpFailure;

    /** Null if any encoder is the program's own, since that may refuse any message. */
    private @Nullable RoutineMessages routine;

    private boolean keepsMessages;

    /** When the pipeline was looked at, by the count of the jobs that may have changed it. */
    private long vettedAt = -1;

    private record Parts<M>(Scheduler scheduler, StreamTransport transport, ChannelWire wire, MessageInput<M> input) {}

    public MessageProtocol(Class<M> inbound, List<? extends ChannelHandler> codecs, @Nullable Served<M> session) {
        this.inbound = requireNonNull(inbound, "inbound");
        this.codecs = List.copyOf(codecs);
        this.session = session;
    }

    private Parts<M> parts() {
        return requireNonNull(parts);
    }

    // What the stream calls

    /** Throws what kept the codecs from being added, and returns what the stream is to hold on to while it is open. */
    public Object handOver() {
        if (setUpFailure != null) {
            throw setUpFailure;
        }
        return gate.watchWriters(transport());
    }

    public Transport transport() {
        return parts().transport;
    }

    public @Nullable M receive() throws IOException {
        checkInTask("MessageStream.receive");
        Parts<M> open = parts();
        M message = open.input.receive();
        if (message == null && open.wire.endedWithinMessage()) {
            throw open.input.queue.asPeerLeaving(
                    new EOFException("The input of " + open.transport + " ended within a message"));
        }
        return message;
    }

    public Object awaitEvent(Predicate<Object> wanted, String name) throws IOException {
        checkInTask("MessageStream.awaitEvent");
        return parts().input.awaitEvent(wanted, name);
    }

    public void awaitEndOfInput() {
        checkInTask("MessageStream.awaitEndOfInput");
        parts().input.awaitDeparture();
    }

    public void send(Object message) throws IOException {
        Parts<M> open = parts();
        boolean taken = false;
        try {
            checkInTask("MessageStream.send");
            if (!open.transport.isClosing()) {
                open.transport.checkWritable();
                taken = true;
                gate.noteWritten(write(open, message));
            }
        } finally {
            if (!taken) {
                ReferenceCountUtil.release(message);
            }
        }
        gate.drain(open.transport, open.scheduler);
        if (!taken) {
            throw gate.closedFailure(open.transport);
        }
    }

    /** Returns the bytes that it counts for. */
    private long write(Parts<M> open, Object message) {
        boolean vetted = vettedAt == open.transport.directJobs();
        int content = vetted && routine == null ? Snapshots.NONE : Snapshots.sizeOf(message);
        long size = vetted && routine != null ? routine.expectedSize(message.getClass(), content) : NOT_ROUTINE;
        // Behind other output it might wait for longer than this pass, and what the codecs write would overtake it.
        if (size != NOT_ROUTINE && open.transport.isClearButFor(Unencoded.class)) {
            open.transport.write(new Unencoded(Snapshots.take(message), size));
            return size;
        }
        long[] encoded = {0};
        open.scheduler.onLoop(() -> encoded[0] = encodeNow(open, message, content));
        return encoded[0];
    }

    private long encodeNow(Parts<M> open, Object message, int content) {
        boolean sharesArray = Snapshots.sharesArray(message);
        if ((content != Snapshots.NONE || sharesArray) && vettedAt != open.transport.directJobs()) {
            vettedAt = open.transport.directJobs();
            routine = open.wire.hasOnlyNettysEncoders() ? new RoutineMessages() : null;
            keepsMessages = open.wire.mayKeepMessages();
        }
        Object own = sharesArray && keepsMessages ? Snapshots.take(message) : Snapshots.withOwnIndex(message);
        long size = open.transport.writeEncoded(() -> open.wire.encode(own));
        if (content != Snapshots.NONE && routine != null) {
            routine.noteEncoded(message.getClass(), content, size);
        }
        return size;
    }

    /** Thread-safe. Does nothing if there never was a connection. */
    public void close() {
        Parts<M> open = parts;
        if (open != null) {
            open.scheduler.runOrSubmit(() -> {
                open.input.close();
                open.transport.close();
            });
        }
    }

    private void checkInTask(String what) {
        TaskThread.require(what);
        parts().scheduler.checkThread(what);
    }

    // What the transport calls

    @Override
    public void connectionMade(Transport made) {
        if (!(made instanceof StreamTransport transport && transport.wire() instanceof ChannelWire wire)) {
            throw new IllegalStateException("A MessageStream needs a Netty channel, and " + made + " has none;"
                    + " run it on a NettyLoop, or in a test put a MessageHandler in an EmbeddedChannel");
        }
        Scheduler scheduler = requireNonNull(Scheduler.running());
        MessageInput<M> input = new MessageInput<>(scheduler, transport, inbound);
        parts = new Parts<>(scheduler, transport, wire, input);
        input.queue.attach(transport, gate);
        transport.feedMessages(this);
        try {
            wire.takeMessages(codecs, transport.takeUndelivered(), input::eventReceived);
        } catch (RuntimeException unfit) {
            // Such as a handler that is in another pipeline already. A client hears of it from its connect.
            setUpFailure = unfit;
            close();
            if (session != null) {
                throw unfit;
            }
        }
        Served<M> body = session;
        if (body != null) {
            Session.start("session", () -> body.run(this), this, transport, input.queue, returned -> close());
        }
    }

    @Override
    public void queue(Message message) {
        parts().input.add(message);
    }

    @Override
    public boolean eofReceived() {
        parts().input.queue.end();
        return true;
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
        if (parts != null) {
            // A failed send ends the connection even while it is paused, and those messages did arrive.
            parts.transport.takeUndelivered().forEach(message -> queue((Message) message));
            parts.input.lose(gate.lose(parts.transport, cause));
        }
    }
}
