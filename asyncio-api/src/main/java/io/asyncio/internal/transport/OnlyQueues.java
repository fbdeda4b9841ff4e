package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Message;

/** A protocol that only queues {@link Message}s, so that what it schedules need not run before the next. */
public interface OnlyQueues {
    /** The protocol now owns {@code message}. */
    void queue(Message message);
}
