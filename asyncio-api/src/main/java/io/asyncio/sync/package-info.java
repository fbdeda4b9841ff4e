/**
 * Locks and queues for the tasks of one loop. They suspend a task where the JDK's twins would block the loop, and they
 * serve waiters in order. Each belongs to the first loop that uses it, until that loop closes; none is thread-safe.
 */
@NullMarked
package io.asyncio.sync;

import org.jspecify.annotations.NullMarked;
