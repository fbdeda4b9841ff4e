package io.asyncio.netty;

import io.asyncio.internal.runtime.Scheduler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a new {@link SslHandler}, and turns the many ways in which Netty tells of a handshake's end into one
 * call. It leaves after a success; after a failure it stays, to keep the echoes from the wire.
 */
final class HandshakeWatcher extends ChannelInboundHandlerAdapter {
    private static final Duration ALERT_PATIENCE = Duration.ofSeconds(3);

    private final Scheduler scheduler;
    private final SslHandler tls;
    private final Consumer<@Nullable Throwable> done;
    private boolean failed;

    HandshakeWatcher(Scheduler scheduler, SslHandler tls, Consumer<@Nullable Throwable> done) {
        this.scheduler = scheduler;
        this.tls = tls;
        this.done = done;
    }

    static SocketException peerLeft() {
        return new SocketException("the connection was closed before it was over");
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof SslHandshakeCompletionEvent
                && tls.handshakeFuture().isDone()) {
            handshakeEnded(ctx, tls.handshakeFuture().cause());
            ctx.fireUserEventTriggered(event);
        } else if (event instanceof ChannelInputShutdownEvent
                || event instanceof ChannelInputShutdownReadComplete
                || event instanceof SslCloseCompletionEvent) {
            // With half closure on, the handler would go on waiting.
            abort(ctx, peerLeft());
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }

    private void handshakeEnded(ChannelHandlerContext ctx, @Nullable Throwable cause) {
        if (failed) {
            return;
        }
        if (cause == null) {
            ctx.pipeline().remove(this);
            done.accept(null);
        } else {
            fail(cause);
            // The handler goes on to send its alert and close. A reset would keep the peer from reading that.
            TlsClosing.prepare(scheduler, ctx.pipeline(), ALERT_PATIENCE, TlsClosing.Peer.SENDING);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        abort(ctx, cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        abort(ctx, peerLeft());
        ctx.fireChannelInactive();
    }

    private void abort(ChannelHandlerContext ctx, Throwable cause) {
        if (!failed) {
            fail(cause);
            ctx.pipeline().firstContext().close();
        }
    }

    private void fail(Throwable cause) {
        failed = true;
        if (cause instanceof NotSslRecordException) {
            // Netty's message is a dump of all that the peer sent, which may be long, and secret.
            done.accept(new SSLException("the peer sent something that is not TLS"));
        } else {
            done.accept(cause instanceof ClosedChannelException ? peerLeft() : SocketFailures.normalise(cause));
        }
    }
}
