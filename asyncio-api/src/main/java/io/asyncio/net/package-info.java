/**
 * Protocols, which are told what happens on a connection, and transports, through which they act on it. Their methods
 * belong to the loop that made them, and none suspends, except where {@link io.asyncio.net.Server} says so.
 */
@NullMarked
package io.asyncio.net;

import org.jspecify.annotations.NullMarked;
