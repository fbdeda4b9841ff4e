/**
 * The event loop, futures and tasks. Start at {@link io.asyncio.Asyncio}.
 *
 * <p>A coroutine is an ordinary method that runs in a {@link io.asyncio.Task}. Exactly one of a loop's tasks or
 * callbacks runs at a time, and tasks interleave only in methods whose documentation says that they <em>suspend</em>.
 * Such a method throws {@link IllegalStateException} outside a task, and {@link io.asyncio.CancelledError} if the task
 * is cancelled while it waits.
 *
 * <p>A loop's objects belong to its tasks and callbacks. A change from another thread throws, unless the method says
 * that it is thread-safe or the loop is not running.
 */
@NullMarked
package io.asyncio;

import org.jspecify.annotations.NullMarked;
