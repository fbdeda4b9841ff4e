/** Ways round faults of Netty's. Each class names the one that it is for. Not for users. */
@NullMarked
package io.asyncio.netty.internal.repair;

import org.jspecify.annotations.NullMarked;
