package io.asyncio.internal.transport;

/** Marks a protocol that only queues its input, so that what it schedules need not run before the next piece. */
public interface OnlyQueues {}
