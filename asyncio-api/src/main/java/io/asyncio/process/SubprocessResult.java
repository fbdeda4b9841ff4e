package io.asyncio.process;

import org.jspecify.annotations.Nullable;

/**
 * What {@link Subprocess#communicate} gives.
 *
 * @param returnCode see {@link Subprocess#returnCode}
 * @param stdout the child's output that had not been read before, or null if that is not a pipe
 * @param stderr the same for its errors
 */
@SuppressWarnings("ArrayRecordComponent") // A set of results, not a value to compare.
public record SubprocessResult(int returnCode, byte @Nullable [] stdout, byte @Nullable [] stderr) {}
