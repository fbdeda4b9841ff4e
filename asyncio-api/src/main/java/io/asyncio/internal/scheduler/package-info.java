/**
 * What runs next on a loop, and what is open on it. Not for users.
 *
 * <p>One thread at a time holds a loop's <em>baton</em>: the loop's thread, or the thread of the task that it has
 * resumed. Unless a member says otherwise, only the holder touches it, so it needs no lock.
 */
@NullMarked
package io.asyncio.internal.scheduler;

import org.jspecify.annotations.NullMarked;
