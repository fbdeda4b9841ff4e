/** A small Redis-like server, in straight-line code over Netty's Redis codec. */
@NullMarked
package io.asyncio.examples.kv;

import org.jspecify.annotations.NullMarked;
