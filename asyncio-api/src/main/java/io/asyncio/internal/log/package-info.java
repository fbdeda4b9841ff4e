/** The log, stack frames and the timing of steps: what every other layer reports through. Not for users. */
@NullMarked
package io.asyncio.internal.log;

import org.jspecify.annotations.NullMarked;
