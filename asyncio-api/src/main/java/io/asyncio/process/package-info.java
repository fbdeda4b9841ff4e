/**
 * Child processes, pipes and the standard streams. Start at {@link io.asyncio.process.Subprocesses} or
 * {@link io.asyncio.process.Pipes}.
 */
@NullMarked
package io.asyncio.process;

import org.jspecify.annotations.NullMarked;
