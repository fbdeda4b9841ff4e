/** Network code in straight lines: reads and writes that suspend a task. Start at {@link io.asyncio.streams.Streams}. */
@NullMarked
package io.asyncio.streams;

import org.jspecify.annotations.NullMarked;
