package io.asyncio.netty;

import io.asyncio.ErrorReport;
import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.netty.internal.host.DatagramGuest;
import io.asyncio.netty.internal.host.Guest;
import io.asyncio.netty.internal.host.ProxyHeader;
import io.asyncio.netty.internal.host.StreamGuest;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.asyncio.netty.internal.repair.ChannelFacts;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.ChannelPromise;
import io.netty.handler.ssl.SslClientHelloHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a protocol at the end of a Netty pipeline, on that channel's own loop, which it {@linkplain NettyLoop#attach
 * attaches} to.
 *
 * <pre>{@code
 * pipeline.addLast(new ProtocolHandler(new Echo()));
 * }</pre>
 *
 * <p>{@code connectionMade} comes once the channel is active and any TLS handshake has succeeded. Behind Netty's
 * {@code HAProxyMessageDecoder} it also waits for the header, whose addresses become the transport's. Behind a frame codec,
 * each frame is one {@code dataReceived} and each write one frame, empty ones too.
 * While it is in the pipeline, the transport decides
 * when the channel reads and closes. Removing it from an open channel passes the undelivered input to the next handler,
 * sends the queued output, restores the channel's options and allocators, and calls {@code connectionLost(null)}.
 */
public sealed class ProtocolHandler extends ChannelDuplexHandler permits MessageHandler, StreamHandler {
    private final Guest guest;
    private @Nullable ChannelInboundHandler wire;
    private @Nullable ProxyHeader header;
    private boolean tried;
    private boolean inactive;

    /** A handler for one stream channel, whose messages must be {@code ByteBuf}s. */
    public ProtocolHandler(Protocol protocol) {
        guest = new StreamGuest(protocol);
    }

    /** A handler for one datagram channel. It enlarges the receive buffer, so that no datagram is cut. */
    public ProtocolHandler(DatagramProtocol protocol) {
        guest = new DatagramGuest(protocol);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final void handlerAdded(ChannelHandlerContext ctx) {
        if (tried) {
            throw new IllegalStateException(
                    getClass().getSimpleName() + " serves one channel; make a new one for each");
        }
        if (ctx.executor() != ctx.channel().eventLoop()) {
            throw new IllegalStateException(getClass().getSimpleName() + " must run on its channel's own loop;"
                    + " add it without an executor group, and use toThread for blocking work");
        }
        if (!ctx.executor().isShuttingDown()) {
            guest.announce(() -> NettyLoop.attach(ctx.channel().eventLoop()).wires, ctx.channel());
        }
        if (ctx.pipeline().get(ChannelInitializer.class) == null) {
            arriveIfReady(ctx);
        } else {
            // The pipeline is not complete yet. Usually channelActive comes before this task.
            ctx.executor().execute(() -> arriveIfReady(ctx));
        }
    }

    private void arriveIfReady(ChannelHandlerContext ctx) {
        if (tried || ctx.isRemoved() || !ctx.channel().isActive()) {
            return;
        }
        if (!awaitsHandshake(ctx) && !ProxyHeader.isAwaitedBy(ctx.pipeline())) {
            arrive(ctx);
        } else if (ChannelFacts.isInputShutdown(ctx.channel())) {
            // What it waits for cannot come, and a host that allows half closure would leave the channel open.
            ctx.close();
        } else if (!ctx.channel().config().isAutoRead()) {
            ctx.read();
        }
    }

    private static boolean awaitsHandshake(ChannelHandlerContext ctx) {
        SslHandler tls = ctx.pipeline().get(SslHandler.class);
        return tls != null
                ? !tls.handshakeFuture().isSuccess()
                : ctx.pipeline().get(SslClientHelloHandler.class) != null;
    }

    private void arrive(ChannelHandlerContext ctx) {
        tried = true;
        if (ctx.channel().eventLoop().isShuttingDown()) {
            ctx.close();
            return;
        }
        NettyLoop loop = NettyLoop.attach(ctx.channel().eventLoop());
        try {
            wire = guest.arrive(loop.wires, ctx, header);
        } catch (Exception misfit) {
            loop.callExceptionHandler(ErrorReport.of("Cannot serve " + ctx.channel(), misfit));
            ctx.close();
        }
        // The protocol may have removed this handler inside connectionMade.
        if (ctx.isRemoved()) {
            handlerRemoved(ctx);
        }
    }

    @Override
    public final void handlerRemoved(ChannelHandlerContext ctx) {
        if (wire != null ? ctx.channel().isActive() : !tried) {
            guest.leave(ctx);
        } else {
            // Netty tells of a close in a later task, which this handler will not see.
            tellInactive(ctx);
        }
    }

    private void tellInactive(ChannelHandlerContext ctx) {
        if (wire != null && !inactive) {
            inactive = true;
            try {
                wire.channelInactive(ctx);
            } catch (Exception failure) {
                ctx.fireExceptionCaught(failure);
            }
        }
    }

    @Override
    public final void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) throws Exception {
        if (wire instanceof ChannelOutboundHandler writing) {
            writing.write(ctx, message, promise);
        } else {
            ctx.write(message, promise);
        }
    }

    @Override
    public final void close(ChannelHandlerContext ctx, ChannelPromise promise) throws Exception {
        if (wire instanceof ChannelOutboundHandler closing) {
            closing.close(ctx, promise);
        } else {
            ctx.close(promise);
        }
    }

    @Override
    public final void channelActive(ChannelHandlerContext ctx) {
        arriveIfReady(ctx);
        ctx.fireChannelActive();
    }

    @Override
    public final void channelRead(ChannelHandlerContext ctx, Object message) throws Exception {
        if (!tried) {
            ProxyHeader first = ProxyHeader.in(message);
            if (first != null) {
                header = first;
                ReferenceCountUtil.release(message);
                return;
            }
            arrive(ctx);
        }
        if (ctx.isRemoved()) {
            ctx.fireChannelRead(message);
        } else if (wire != null) {
            wire.channelRead(ctx, message);
        } else {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public final void channelReadComplete(ChannelHandlerContext ctx) throws Exception {
        arriveIfReady(ctx);
        if (wire != null) {
            wire.channelReadComplete(ctx);
        }
        ctx.fireChannelReadComplete();
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext ctx, Object event) throws Exception {
        arriveIfReady(ctx);
        if (wire != null) {
            wire.userEventTriggered(ctx, event);
        }
        ctx.fireUserEventTriggered(event);
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) throws Exception {
        if (wire != null) {
            wire.exceptionCaught(ctx, cause);
        } else if (SocketFailures.normalise(cause) instanceof IOException) {
            // Such as a failed handshake: the connection's own failure, before there is a protocol to tell.
            ctx.close();
        } else {
            ctx.fireExceptionCaught(cause);
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext ctx) {
        tellInactive(ctx);
        ctx.fireChannelInactive();
    }
}
