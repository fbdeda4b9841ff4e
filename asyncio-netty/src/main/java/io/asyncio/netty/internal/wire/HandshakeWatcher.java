package io.asyncio.netty.internal.wire;

import io.asyncio.netty.internal.kernel.SocketFailures;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a new {@link SslHandler}, and turns the many ways in which Netty tells of a handshake's end into one
 * call. It leaves after a success; after a failure it stays, to keep the echoes from the wire.
 */
final class HandshakeWatcher extends ChannelInboundHandlerAdapter {
    private static final Duration ALERT_PATIENCE = Duration.ofSeconds(3);

    private final Supplier<Closer> closer;
    private final SslHandler tls;
    private Consumer<@Nullable Throwable> done;
    private boolean failed;

    HandshakeWatcher(Supplier<Closer> closer, SslHandler tls, Consumer<@Nullable Throwable> done) {
        this.closer = closer;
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
        } else if (Receiver.isEndOfInput(event) || event instanceof SslCloseCompletionEvent) {
            // With half closure on, the handler would go on waiting.
            abort(peerLeft());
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
            closer.get().awaitLastWords(ALERT_PATIENCE, true, false);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        abort(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        abort(peerLeft());
        ctx.fireChannelInactive();
    }

    private void abort(Throwable cause) {
        if (!failed) {
            fail(cause);
            closer.get().closeNow(false);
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
        // The socket may linger, and is not to keep the transport alive.
        done = echo -> {};
    }
}
