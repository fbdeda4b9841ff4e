package io.asyncio.netty;

import io.asyncio.EventLoop;
import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lies below TLS while a channel closes. It holds the close back until the last record has left, and then lingers as a
 * plain connection does. Input is dropped unread, so nothing that crosses our close_notify can fail.
 */
final class TlsClosing extends ChannelDuplexHandler implements Resources.Resource {
    /** What may still come from the peer. */
    enum Peer {
        ENDED,
        QUIET,
        SENDING
    }

    private static final Duration TICK = Duration.ofSeconds(1);

    private final Scheduler scheduler;
    private Peer peer;
    private Duration patience;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    private @Nullable TimerHandle timer;
    private @Nullable Linger linger;
    private boolean closing;

    private TlsClosing(Scheduler scheduler, Duration patience, Peer peer) {
        this.scheduler = scheduler;
        this.patience = patience;
        this.peer = peer;
    }

    /** Call it just before the close. {@code patience} is how long the last record may take to leave. */
    static void prepare(Scheduler scheduler, ChannelPipeline pipeline, Duration patience, Peer peer) {
        List<SslHandler> layers = ChannelTls.layers(pipeline);
        if (layers.isEmpty() || !pipeline.channel().isActive() || scheduler.isClosed()) {
            return;
        }
        for (SslHandler layer : layers) {
            // Its own limit of 3 s would leave a slow reader with a stream that looks cut.
            layer.setCloseNotifyFlushTimeoutMillis(0);
            layer.setCloseNotifyReadTimeoutMillis(0);
        }
        pipeline.addBefore(pipeline.context(layers.get(0)).name(), null, new TlsClosing(scheduler, patience, peer));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        scheduler.resources().add(this);
        scheduleTick();
        ctx.channel().closeFuture().addListener(closed -> {
            cancelTick();
            peerEnded();
            scheduler.resources().remove(this);
        });
        if (peer != Peer.ENDED) {
            ctx.channel().config().setAutoRead(true);
        }
    }

    private void scheduleTick() {
        timer = ((EventLoop) scheduler.loop()).callLater(patience.compareTo(TICK) < 0 ? patience : TICK, this::tick);
    }

    private void tick() {
        patience = patience.minus(TICK);
        if (patience.isNegative() || patience.isZero()) {
            ctx.close();
            return;
        }
        scheduleTick();
        // The kernel has room for one record long before it says so.
        if (ctx.channel() instanceof AbstractNioChannel nio) {
            nio.unsafe().forceFlush();
        }
    }

    private void cancelTick() {
        if (timer != null) {
            timer.cancel();
        }
    }

    @Override
    public void close(ChannelHandlerContext unused, ChannelPromise promise) {
        ctx.channel().closeFuture().addListener(closed -> promise.trySuccess());
        if (!closing) {
            closing = true;
            ctx.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flush -> flushed(flush.isSuccess()));
        }
    }

    private void flushed(boolean whole) {
        cancelTick();
        if (whole && peer != Peer.ENDED && !scheduler.isClosed() && ctx.channel() instanceof DuplexChannel duplex) {
            linger = new Linger(scheduler, ctx, peer == Peer.SENDING);
            duplex.shutdownOutput();
        } else {
            ctx.close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        ReferenceCountUtil.release(message);
        if (linger != null) {
            linger.inputSeen();
        } else if (peer == Peer.QUIET) {
            peer = Peer.SENDING;
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (event instanceof ChannelInputShutdownEvent || event instanceof ChannelInputShutdownReadComplete) {
            peerEnded();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        ctx.close();
    }

    private void peerEnded() {
        peer = Peer.ENDED;
        Linger ending = linger;
        linger = null;
        if (ending != null) {
            ending.finish();
        }
    }

    @Override
    public void close() {
        // It is closing already.
    }

    @Override
    public void terminate(String reason) {
        ctx.close();
    }
}
