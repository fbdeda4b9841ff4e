/** Streams of messages behind Netty codecs. Not for users. */
@NullMarked
package io.asyncio.netty.internal.message;

import org.jspecify.annotations.NullMarked;
