/** What byte, message and datagram streams share: how their tasks wait, how they end, and how they throw. Not for users. */
@NullMarked
package io.asyncio.internal.flow;

import org.jspecify.annotations.NullMarked;
