/** The kinds of thread that a task runs on, and how each takes and returns the baton. Not for users. */
@NullMarked
package io.asyncio.internal.baton;

import org.jspecify.annotations.NullMarked;
