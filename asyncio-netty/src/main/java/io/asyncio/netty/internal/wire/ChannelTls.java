package io.asyncio.netty.internal.wire;

import io.asyncio.netty.internal.repair.ChannelFacts;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The TLS of a wire's pipeline, if it has any: ours or a host's alike. Of TLS inside TLS, the inner one counts. */
final class ChannelTls {
    /**
     * What we put into one record. The JDK's records hold a little less than Netty's default of 16 KiB, and Netty then
     * carries each remainder into the next, so that no write succeeds before the last one does.
     */
    static final int RECORD = 16_000;

    private static final int FULL_RECORD = 16 * 1024;

    private final ChannelHandlerContext ctx;

    /** Kept, for a closed channel loses its pipeline. */
    private @Nullable SslHandler known;

    private boolean raggedEof;

    ChannelTls(ChannelHandlerContext ctx) {
        this.ctx = ctx;
    }

    /** OpenSSL fills its records, so a write of a round size needs no short one at its end. */
    static int recordOf(SslHandler tls) {
        return tls.engine() instanceof ReferenceCountedOpenSslEngine ? FULL_RECORD : RECORD;
    }

    private @Nullable SslHandler handler() {
        if (ctx.channel().isOpen()) {
            List<SslHandler> layers = layers(ctx.pipeline());
            known = layers.isEmpty() ? null : layers.get(layers.size() - 1);
        }
        return known;
    }

    private static List<SslHandler> layers(ChannelPipeline pipeline) {
        return pipeline.get(SslHandler.class) == null
                ? List.of()
                : pipeline.toMap().values().stream()
                        .filter(SslHandler.class::isInstance)
                        .map(SslHandler.class::cast)
                        .toList();
    }

    boolean isOn() {
        return handler() != null;
    }

    /** As {@link #isOn} was when last asked. */
    boolean isKnown() {
        return known != null;
    }

    boolean isHandshaking() {
        return known != null && !known.handshakeFuture().isDone();
    }

    @Nullable
    SSLSession session() {
        SslHandler tls = handler();
        return tls == null ? null : tls.engine().getSession();
    }

    @Nullable
    String applicationProtocol() {
        SslHandler tls = handler();
        if (tls == null) {
            return null;
        }
        // The handler knows only of what Netty's own contexts negotiate.
        String chosen = tls.applicationProtocol() != null
                ? tls.applicationProtocol()
                : tls.engine().getApplicationProtocol();
        return chosen == null || chosen.isEmpty() ? null : chosen;
    }

    /** Adds a layer just below the wire, and tells {@code done} how its handshake ended. */
    void start(
            SSLEngine engine,
            boolean raggedEof,
            List<byte[]> received,
            Supplier<Closer> closer,
            Consumer<@Nullable Throwable> done) {
        for (ChannelHandler each : ctx.pipeline().toMap().values()) {
            if (each instanceof ByteToMessageDecoder && !(each instanceof SslHandler)) {
                done.accept(
                        new SSLException(
                                "the pipeline's " + each.getClass().getName()
                                        + " would get the encrypted bytes. Remove it first, or add an SslHandler of your own before it"));
                closer.get().closeNow(false);
                return;
            }
        }
        SslHandler tls = new SslHandler(engine);
        tls.setHandshakeTimeoutMillis(0);
        tls.setWrapDataSize(recordOf(tls));
        known = tls;
        this.raggedEof = raggedEof;
        HandshakeWatcher watcher = new HandshakeWatcher(closer, tls, done);
        ChannelPipeline pipeline = ctx.pipeline();
        pipeline.addBefore(ctx.name(), null, watcher);
        pipeline.addBefore(pipeline.context(watcher).name(), null, tls);
        if (received.stream().anyMatch(bytes -> bytes.length > 0)) {
            ChannelHandler source = new ChannelInboundHandlerAdapter();
            pipeline.addBefore(pipeline.context(tls).name(), null, source)
                    .context(source)
                    .fireChannelRead(Unpooled.wrappedBuffer(received.toArray(byte[][]::new)))
                    .fireChannelReadComplete();
            pipeline.remove(source);
        }
    }

    /** Whether the peer has sent close_notify. */
    boolean peerHasClosed() {
        SslHandler tls = handler();
        return tls != null && tls.sslCloseFuture().isSuccess();
    }

    boolean hasClosedOutput() {
        return known != null && known.engine().isOutboundDone();
    }

    boolean needsCloseNotify() {
        return isOn() && !raggedEof;
    }

    /** What an end of the input amounts to now: null if it is in good order. */
    @Nullable
    SSLException truncation() {
        return needsCloseNotify() && !peerHasClosed()
                ? new SSLException("The TLS stream ended without close_notify, so it may have been cut short")
                : null;
    }

    /** After close_notify, an {@code SslHandler} would gather whatever else the peer sends, without limit. */
    void dropFurtherInput() {
        SslHandler tls = handler();
        ChannelHandlerContext layer = tls == null ? null : ctx.pipeline().context(tls);
        if (layer != null) {
            ctx.pipeline().addBefore(layer.name(), null, new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext unused, Object message) {
                    ReferenceCountUtil.release(message);
                }
            });
        }
    }

    /** Decoders take no notice of close_notify, and one may hold a message that only the end of the input completes. */
    void endInputOfCodecs() {
        SslHandler tls = handler();
        ChannelHandlerContext layer = tls == null ? null : ctx.pipeline().context(tls);
        if (layer != null && !ChannelFacts.isInputShutdown(ctx.channel())) {
            layer.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }

    boolean isClient() {
        SslHandler tls = handler();
        return tls != null && tls.engine().getUseClientMode();
    }
}
