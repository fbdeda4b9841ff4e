/** The sockets of each kind of Netty I/O. Not for users. */
@NullMarked
package io.asyncio.netty.internal.socket;

import org.jspecify.annotations.NullMarked;
