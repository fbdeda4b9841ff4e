/**
 * The scheduler and the task threads, below the public API. Not for users.
 *
 * <p>One thread at a time holds a loop's <em>baton</em>: the loop's thread, or the thread of the task that it has
 * resumed. Unless a member says otherwise, only the holder touches it, so it needs no lock.
 */
@NullMarked
package io.asyncio.internal.runtime;

import org.jspecify.annotations.NullMarked;
