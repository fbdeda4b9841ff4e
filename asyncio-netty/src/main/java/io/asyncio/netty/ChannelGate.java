package io.asyncio.netty;

import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.net.Transport;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * Does for a transport behind codecs what can be done only between the socket and them.
 *
 * <ul>
 *   <li>It counts the bytes that come in.
 *   <li>It makes a pause hold. An aggregator in the middle of a message asks for another read even with reading off,
 *       and under a flood it is always in the middle of one, so a single stray read would undo the pause for good.
 *   <li>It tells of the end of the input before the decoders hear of it.
 *   <li>It {@linkplain Linger lingers} in the transport's close, once the codecs have said their last word, such as a WebSocket's close frame.
 * </ul>
 */
final class ChannelGate extends ChannelDuplexHandler {
    private final Scheduler scheduler;
    private final Transport transport;
    private final Runnable beforeInputEnds;
    private @Nullable ChannelHandlerContext place;
    private @Nullable Linger linger;
    private long count;

    ChannelGate(Scheduler scheduler, Transport transport, Runnable beforeInputEnds) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.beforeInputEnds = beforeInputEnds;
    }

    /** The bytes that have come in since {@link #resetCount}. */
    long count() {
        return count;
    }

    void resetCount() {
        count = 0;
    }

    void remove() {
        if (place != null && !place.isRemoved()) {
            place.pipeline().remove(this);
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        place = ctx;
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (linger != null) {
            linger.inputSeen();
            ReferenceCountUtil.release(message);
            return;
        }
        if (message instanceof ByteBuf bytes) {
            count += bytes.readableBytes();
        }
        ctx.fireChannelRead(message);
    }

    @Override
    public void read(ChannelHandlerContext ctx) {
        if (ctx.channel().config().isAutoRead()) {
            ctx.read();
        }
    }

    @Override
    public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
        if (linger == null) {
            if (!transport.isClosing()
                    || !(ctx.channel() instanceof DuplexChannel socket)
                    || !socket.isActive()
                    || socket.isInputShutdown()
                    || ctx.pipeline().get(TlsClosing.class) != null
                    || scheduler.isClosed()) {
                ctx.close(promise);
                return;
            }
            linger = new Linger(scheduler, ctx, false);
            socket.shutdownOutput();
            socket.config().setAutoRead(true);
        }
        ctx.channel().closeFuture().addListener(closed -> promise.trySuccess());
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            if (linger != null) {
                linger.finish();
                return;
            }
            beforeInputEnds.run();
        }
        ctx.fireUserEventTriggered(event);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        if (linger != null) {
            linger.finish();
        }
        beforeInputEnds.run();
        ctx.fireChannelInactive();
    }
}
