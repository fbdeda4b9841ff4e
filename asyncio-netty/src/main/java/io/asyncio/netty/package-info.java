/**
 * asyncio on Netty. {@link io.asyncio.netty.NettyLoop} is the loop; {@link io.asyncio.netty.ProtocolHandler} and
 * {@link io.asyncio.netty.StreamHandler} put a protocol or a task at the end of an existing pipeline.
 */
@NullMarked
package io.asyncio.netty;

import org.jspecify.annotations.NullMarked;
