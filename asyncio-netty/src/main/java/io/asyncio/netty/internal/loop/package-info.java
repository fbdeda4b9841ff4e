/** The drivers: a Netty loop of our own, or a host's. Not for users. */
@NullMarked
package io.asyncio.netty.internal.loop;

import org.jspecify.annotations.NullMarked;
