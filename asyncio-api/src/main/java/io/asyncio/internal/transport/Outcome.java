package io.asyncio.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * How a transport ended, for the tasks that read and write it.
 *
 * @param cause what {@code connectionLost} gets
 * @param cutReason why input may be missing, if this side cut it short on purpose
 * @param dropped the bytes that were written and never sent
 */
public record Outcome(@Nullable Throwable cause, @Nullable String cutReason, long dropped) {}
