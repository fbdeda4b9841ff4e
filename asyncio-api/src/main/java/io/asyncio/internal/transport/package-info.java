/** Transports, the same on every wire: flow control, the memory budget, and how a stream ends. Not for users. */
@NullMarked
package io.asyncio.internal.transport;

import org.jspecify.annotations.NullMarked;
