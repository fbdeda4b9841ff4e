/** Calls over one connection: frames, pipelining, timeouts, a heartbeat and reconnection. */
@NullMarked
package io.asyncio.examples.rpc;

import org.jspecify.annotations.NullMarked;
