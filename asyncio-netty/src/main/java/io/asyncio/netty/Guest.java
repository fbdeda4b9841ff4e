package io.asyncio.netty;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/** One protocol's stay in a host's pipeline. */
interface Guest {
    /** Takes over the channel, calls {@code connectionMade}, and returns the handler that is to get its events. */
    ChannelInboundHandler arrive(NettyLoop loop, ChannelHandlerContext ctx, @Nullable ProxyHeader header)
            throws Exception;

    /** A message has just been passed to that handler. */
    default void afterRead(Object message) {}

    /** The handler was removed from an open channel: gives it back as it was, with whatever was not consumed. */
    void leave(ChannelHandlerContext ctx);
}
