/** Protocols as guests in a host's pipeline. Not for users. */
@NullMarked
package io.asyncio.netty.internal.host;

import org.jspecify.annotations.NullMarked;
