package io.asyncio.netty;

import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.net.Transport;
import io.asyncio.sync.AsyncEvent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a {@link MessageStream}. It owns the messages that wait and the one last received, and is a
 * resource of the loop for as long as it may hold any, so that a stream that nobody closes leaks no buffer.
 */
final class MessageInput<M> implements MessageSink, Resources.Resource {
    /** A message's size is unknown, so the pause goes by the bytes that the channel has read since none was waiting. */
    private static final int MOST_BYTES = 64 * 1024;

    private static final int MOST_MESSAGES = 1024;

    private final Scheduler scheduler;
    private final Transport transport;
    private final Class<M> type;
    private final ChannelGate gate;
    private final ArrayDeque<M> waiting = new ArrayDeque<>();
    private final MessageEvents events = new MessageEvents();
    private final AsyncEvent changed = new AsyncEvent();
    private @Nullable M lent;
    private @Nullable Throwable failure;
    private boolean cut;
    private boolean ended;
    private boolean lost;
    private boolean receiving;

    MessageInput(Scheduler scheduler, Transport transport, ChannelGate gate, Class<M> type) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.type = type;
        this.gate = gate;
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
            while (waiting.isEmpty() && !ended) {
                changed.await();
            }
        } finally {
            receiving = false;
        }
        lent = waiting.poll();
        if (waiting.isEmpty() && !ended) {
            gate.resetCount();
            transport.resumeReading();
        }
        retireIfIdle();
        if (lent == null && failure != null) {
            throw MessageStream.asIo(failure);
        }
        return lent;
    }

    Object awaitEvent(Predicate<Object> wanted, String name) throws IOException {
        while (true) {
            Object event = events.take(wanted);
            if (event != null) {
                return event;
            }
            if (ended) {
                throw failure != null
                        ? MessageStream.asIo(failure)
                        : new StreamEndedException("The input of " + transport + " ended before " + name, transport);
            }
            changed.await();
        }
    }

    void awaitEnd() {
        while (!ended) {
            changed.await();
        }
    }

    // What the pipeline and the transport tell

    @Override
    public void messageReceived(Object message) {
        if (ended || cut) {
            ReferenceCountUtil.release(message);
        } else if (type.isInstance(message)) {
            waiting.addLast(type.cast(message));
            if (gate.count() > MOST_BYTES || waiting.size() >= MOST_MESSAGES) {
                transport.pauseReading();
            }
            announce();
        } else {
            ReferenceCountUtil.release(message);
            codecFailed(new IllegalStateException("The MessageStream on " + transport + " takes " + type.getName()
                    + ", but its pipeline gave it a " + message.getClass().getName()
                    + ". Add the codec or aggregator that is missing, or receive a wider type"));
        }
    }

    @Override
    public void eventReceived(Object event) {
        // After the end there may be nobody left to release it.
        if (!ended || !(event instanceof ReferenceCounted)) {
            events.add(event);
            announce();
        }
    }

    @Override
    public void inputCut() {
        cut = true;
    }

    @Override
    public void codecFailed(Throwable cause) {
        // A decoder that has failed may go on gathering bytes.
        transport.pauseReading();
        end(cause);
    }

    /** No more messages will be taken. The first reason stands. */
    void end(@Nullable Throwable cause) {
        if (!ended) {
            ended = true;
            failure = cause;
            announce();
        }
    }

    void lose(@Nullable Throwable cause) {
        lost = true;
        end(cause);
        retireIfIdle();
    }

    List<Object> leave() {
        List<Object> unreceived = List.copyOf(waiting);
        waiting.clear();
        end(null);
        return unreceived;
    }

    private void announce() {
        changed.set();
        changed.clear();
    }

    // Releasing

    @Override
    public void close() {
        end(null);
        for (M message; (message = waiting.poll()) != null; ) {
            ReferenceCountUtil.safeRelease(message);
        }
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
        if (lost && waiting.isEmpty() && ReferenceCountUtil.refCnt(lent) < 0 && !events.holdsBuffers()) {
            scheduler.resources().remove(this);
        }
    }
}
