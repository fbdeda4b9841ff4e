package io.asyncio.netty.internal.message;

import io.asyncio.internal.backend.Message;
import io.asyncio.internal.flow.MessageQueue;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.net.SocketException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a {@code MessageStream}. It owns the messages that wait and the one last received, and is a
 * resource of the loop for as long as it may hold any, so that a stream that nobody closes leaks no buffer.
 */
final class MessageInput<M> implements Resources.Resource {
    private static final int MOST_MESSAGES = 1024;

    final MessageQueue queue = new MessageQueue(MOST_MESSAGES);

    private final Scheduler scheduler;
    private final StreamTransport transport;
    private final Class<M> type;
    private final MessageEvents events = new MessageEvents();
    private @Nullable M lent;
    private boolean lost;
    private boolean closed;
    private boolean receiving;

    MessageInput(Scheduler scheduler, StreamTransport transport, Class<M> type) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.type = type;
        scheduler.resources().add(this);
    }

    // What tasks call

    @Nullable
    M receive() throws IOException {
        if (receiving) {
            throw new IllegalStateException("Another task is already in receive on " + transport
                    + "; let one task receive, and hand the messages on through an AsyncQueue");
        }
        releaseLent();
        receiving = true;
        try {
            lent = type.cast(queue.take());
            return lent;
        } finally {
            receiving = false;
            retireIfIdle();
        }
    }

    Object awaitEvent(Predicate<Object> wanted, String name) throws IOException {
        Object event;
        while ((event = events.take(wanted)) == null) {
            if (!queue.awaitMore()) {
                throw queue.asPeerLeaving(new SocketException("The input of " + transport + " ended before " + name));
            }
        }
        return event;
    }

    /** On HTTP/2 every whole request ends the input, so there only the end of the stream shows that the peer has left. */
    void awaitDeparture() {
        while (transport.wire().provesEnd() ? !lost && !closed && queue.failure() == null : !queue.isOver()) {
            queue.awaitChange();
        }
    }

    // What the pipeline and the transport tell

    void add(Message message) {
        if (closed) {
            message.discard();
        } else if (message.value() instanceof Message.Failure failure) {
            codecFailed(failure.cause());
        } else if (type.isInstance(message.value())) {
            queue.add(message);
        } else {
            message.discard();
            codecFailed(new IllegalStateException("The MessageStream on " + transport + " takes " + type.getName()
                    + ", but its pipeline gave it a "
                    + message.value().getClass().getName()
                    + ". Add the codec or aggregator that is missing, or receive a wider type"));
        }
    }

    void eventReceived(Object event) {
        // After the end there may be nobody left to release it.
        if (!queue.isOver() || !(event instanceof ReferenceCounted)) {
            events.add(event);
            queue.announce();
        }
    }

    private void codecFailed(Throwable cause) {
        // A decoder that has failed may go on gathering bytes.
        queue.pause();
        queue.endBy(cause);
    }

    void lose(@Nullable Throwable cause) {
        lost = true;
        queue.endBy(cause);
        retireIfIdle();
    }

    // Releasing

    @Override
    public void close() {
        closed = true;
        // After an abort, the loss is about to tell a waiting task that this was no end.
        if (!transport.hasBeenCut()) {
            queue.end();
        }
        queue.clear();
        ReferenceCountUtil.safeRelease(lent);
        lent = null;
        events.release();
        scheduler.resources().remove(this);
    }

    @Override
    public void terminate(String reason) {
        close();
    }

    private void releaseLent() {
        M previous = lent;
        lent = null;
        if (ReferenceCountUtil.refCnt(previous) == 0) {
            throw new IllegalStateException("The " + type.getSimpleName() + " last received on " + transport
                    + " was released twice. The stream releases it, so call retain() before sending it on");
        }
        ReferenceCountUtil.release(previous);
    }

    private void retireIfIdle() {
        if (lost && queue.isEmpty() && ReferenceCountUtil.refCnt(lent) < 0 && !events.holdsBuffers()) {
            scheduler.resources().remove(this);
        }
    }
}
