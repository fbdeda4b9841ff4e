/** The buffers that a loop reuses, and those that codecs hold. Not for users. */
@NullMarked
package io.asyncio.netty.internal.buffer;

import org.jspecify.annotations.NullMarked;
