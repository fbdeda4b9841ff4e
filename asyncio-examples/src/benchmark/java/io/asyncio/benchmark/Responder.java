package io.asyncio.benchmark;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.function.UnaryOperator;

/** The usual raw Netty handler: a write for each message, and one flush for each read batch. */
@ChannelHandler.Sharable
final class Responder extends ChannelInboundHandlerAdapter {
    private final UnaryOperator<Object> answer;

    /** {@code answer} takes over the reference to the message. */
    Responder(UnaryOperator<Object> answer) {
        this.answer = answer;
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ctx.write(answer.apply(message), ctx.voidPromise());
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        ctx.flush();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        ctx.close();
    }
}
