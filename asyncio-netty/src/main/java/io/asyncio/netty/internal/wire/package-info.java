/** Wires on Netty channels: sending, TLS, and the one closer. Not for users. */
@NullMarked
package io.asyncio.netty.internal.wire;

import org.jspecify.annotations.NullMarked;
