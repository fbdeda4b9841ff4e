package io.asyncio.internal.flow;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Message;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages or datagrams that wait for a task. Its transport is paused while too many do. */
public final class MessageQueue extends Input {
    private static final int MOST_BYTES = 64 * 1024;

    private final ArrayDeque<Message> waiting = new ArrayDeque<>();
    private final int mostMessages;
    private long size;
    private long footprint;

    public MessageQueue(int mostMessages) {
        this.mostMessages = mostMessages;
    }

    public void add(Message message) {
        if (isOver()) {
            message.discard();
            return;
        }
        waiting.addLast(message);
        size += message.size() + Arrival.OVERHEAD;
        footprint += message.footprint() + Arrival.OVERHEAD;
        if (size > MOST_BYTES || waiting.size() >= mostMessages) {
            pause();
        }
        announce();
    }

    public boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Suspends until there is a message, and gives up its value; or returns null at the end. */
    public @Nullable Object take() throws IOException {
        while (waiting.isEmpty()) {
            if (!awaitMore()) {
                return null;
            }
        }
        Message next = waiting.removeFirst();
        size -= next.size() + Arrival.OVERHEAD;
        footprint -= next.footprint() + Arrival.OVERHEAD;
        consumed++;
        if (waiting.isEmpty() && !isOver()) {
            resume();
        }
        tellBudget();
        return next.value();
    }

    @Override
    long footprint() {
        return footprint;
    }

    @Override
    public List<Arrival> takeUnread() {
        List<Arrival> unread = List.copyOf(waiting);
        waiting.clear();
        size = 0;
        footprint = 0;
        tellBudget();
        return unread;
    }

    @Override
    public void clear() {
        takeUnread().forEach(Arrival::discard);
    }
}
