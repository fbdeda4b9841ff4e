/** When a loop leaves a poll out, and when it interrupts one. Not for users. */
@NullMarked
package io.asyncio.internal.polling;

import org.jspecify.annotations.NullMarked;
