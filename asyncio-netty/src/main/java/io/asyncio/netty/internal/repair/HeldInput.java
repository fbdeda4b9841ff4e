package io.asyncio.netty.internal.repair;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.flow.FlowControlHandler;

/**
 * A {@code FlowControlHandler} lets an end or a cut overtake the input that it keeps back. Only its removal is sure to
 * free all of that, since a read may be swallowed on its way there, and on epoll would close the channel.
 */
public final class HeldInput {
    private HeldInput() {}

    /** Has each one ahead of {@code ctx} pass on all that it holds. */
    @SuppressWarnings("ReferenceEquality")
    public static void freeAheadOf(ChannelHandlerContext ctx) {
        if (ctx.isRemoved() || ctx.pipeline().get(FlowControlHandler.class) == null) {
            return;
        }
        for (ChannelHandler handler : ctx.pipeline().toMap().values()) {
            if (handler == ctx.handler()) {
                return;
            }
            if (handler instanceof FlowControlHandler && ctx.pipeline().context(handler) != null) {
                ctx.pipeline().remove(handler);
            }
        }
    }
}
