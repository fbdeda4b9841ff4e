package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.netty.internal.kernel.CloseMode;
import io.asyncio.netty.internal.kernel.UnixAddresses;
import io.asyncio.netty.internal.repair.HostEpoll;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.MessageToByteEncoder;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Wire} at the end of a stream channel's pipeline, whether the channel is ours or a host's. */
public final class ChannelWire implements Wire {

    private final WireKit kit;
    private final boolean hosted;
    private final Duration stallTimeout;
    private final Receiver receiver;

    @SuppressWarnings("NullAway.Init") // Set by placeAt, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private ChannelTls tls;

    @SuppressWarnings("NullAway.Init") // Set by attach, before the channel is polled.
    private WireEvents events;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private Sender sender;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private CloseMode closeMode;

    private @Nullable Closer closer;
    private @Nullable Http2Stream http2;
    private @Nullable HostEpoll epollRepair;
    private @Nullable SocketAddress localAddress;
    private @Nullable SocketAddress remoteAddress;

    private boolean keepsBoundaries;

    public ChannelWire(WireKit kit, boolean hosted, Duration stallTimeout) {
        this.kit = kit;
        this.hosted = hosted;
        this.stallTimeout = stallTimeout;
        this.receiver = new Receiver(this, kit, hosted);
    }

    /** What is to stand at the end of the pipeline, or to get the events of the handler that does. */
    public ChannelDuplexHandler handler() {
        return receiver;
    }

    void placeAt(ChannelHandlerContext place, ChannelTls itsTls) {
        ctx = place;
        tls = itsTls;
    }

    Sender sender() {
        return sender;
    }

    CloseMode closeMode() {
        return closeMode;
    }

    Receiver receiver() {
        return receiver;
    }

    /** Leaves closing to us: Netty would close at the peer's end of stream, and at a failed write with input unread. */
    public static void configure(ChannelConfig config) {
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        config.setAutoClose(false);
    }

    @Override
    public void attach(WireEvents attached) {
        Channel channel = ctx.channel();
        events = attached;
        // A closed channel no longer knows its addresses.
        describe(UnixAddresses.forUsers(channel.localAddress()), UnixAddresses.forUsers(channel.remoteAddress()));
        keepsBoundaries = hosted && hasCodec();
        epollRepair = kit.isOnHostsLoop() ? HostEpoll.repair(channel) : null;
        sender = new Sender(ctx, kit, attached, epollRepair);
        closeMode = new CloseMode(channel, kit.isOnHostsLoop());
        if (hosted) {
            sender.share();
        }
        http2 = channel.getClass().getName().startsWith("io.netty.handler.codec.http2.")
                ? new Http2Stream(channel)
                : null;
        if (http2 != null || !isFirst()) {
            closer();
        }
        receiver.attach(attached, http2);
    }

    /** Behind a proxy, the connection that matters is the one that its header describes. */
    public void describe(@Nullable SocketAddress local, @Nullable SocketAddress remote) {
        localAddress = local != null ? local : localAddress;
        remoteAddress = remote != null ? remote : remoteAddress;
    }

    /** Whether a handler before this one may treat each message as a unit. */
    @SuppressWarnings("ReferenceEquality")
    private boolean hasCodec() {
        for (var entry : ctx.pipeline()) {
            ChannelHandler handler = entry.getValue();
            if (handler == ctx.handler()) {
                break;
            }
            if ((handler instanceof ChannelOutboundHandler || handler instanceof ByteToMessageDecoder)
                    && !(handler instanceof SslHandler || handler instanceof HostEpoll)) {
                return true;
            }
        }
        return !(ctx.channel() instanceof DuplexChannel);
    }

    boolean isFirst() {
        return sender.isFirst();
    }

    /** Puts it at the head if it is not there, as after a host's {@code addFirst(sslHandler)}. */
    Closer closer() {
        ChannelPipeline pipeline = ctx.pipeline();
        Closer current = closer;
        ChannelHandler first = pipeline.first();
        if (current != null) {
            boolean codecAhead = first instanceof ChannelInboundHandler || first instanceof MessageToByteEncoder;
            if (first == current || !codecAhead || !current.isOpen() || pipeline.context(current) == null) {
                return current;
            }
            pipeline.remove(current);
        }
        sender.expectCompany();
        Closer added = new Closer(this, kit.scheduler, ctx.channel(), http2);
        closer = added;
        if (first instanceof HostEpoll) {
            pipeline.addAfter(pipeline.firstContext().name(), null, added);
        } else {
            pipeline.addFirst(added);
        }
        return added;
    }

    // Messages

    /**
     * From now on the input is {@link Message}s, and {@code taker} is lent each user event. The channel is active already,
     * and may have had input, so {@code codecs} are added and then told what they missed.
     */
    public void takeMessages(List<ChannelHandler> codecs, List<Arrival> earlyInput, Consumer<Object> taker) {
        keepsBoundaries = true;
        sender.share();
        closer();
        receiver.takeMessages(codecs, earlyInput, taker);
    }

    /** Whether the peer ended its output while an aggregator had a part of a message. */
    public boolean endedWithinMessage() {
        return receiver.endedWithinMessage();
    }

    /** Sends {@code message} through the encoders, to leave at the next flush, and returns its size. */
    public long encode(Object message) {
        return sender.encoding().encode(message);
    }

    /** Whether it can take {@link NettyParcel.Unencoded} messages. */
    public boolean hasOnlyNettysEncoders() {
        return sender.encoding().hasOnlyNettysEncoders();
    }

    /** Whether an array inside a message may still be read after {@link #encode} has returned. */
    public boolean mayKeepMessages() {
        return sender.encoding().mayKeepMessages();
    }

    // Output

    @Override
    public long inFlight() {
        return sender.inFlight();
    }

    @Override
    public long outputFootprint() {
        return sender.footprint();
    }

    @Override
    public long hiddenProgress() {
        return sender.hiddenProgress() + (http2 == null ? 0 : http2.progress());
    }

    @Override
    public void send(Outbox outbox) {
        sender.send(outbox);
    }

    @Override
    public void send(ByteBuffer data) {
        sender.send(data);
    }

    @Override
    public boolean needsFlush() {
        return sender.needsFlush();
    }

    @Override
    public void flush() {
        sender.flush();
    }

    @Override
    public boolean takesFile(FileChannel file) {
        return !keepsBoundaries && !tls.isOn() && epollRepair == null && BorrowedFileRegion.suits(file, ctx.channel());
    }

    @Override
    public void send(FileChannel file, long position, int count) {
        Consumer<IOException> unreadable = cause -> {
            events.sendFailed(new IOException("Cannot read the file for " + events + ": " + cause, cause));
            end(Ending.CUT, false);
        };
        sender.send(new BorrowedFileRegion(file, position, count, unreadable), count, true);
    }

    /** The kernel calls a socket writable only when a third of its buffer is free, which a slow peer takes long to do. */
    @Override
    public void retrySend() {
        if (ctx.channel() instanceof AbstractNioChannel nio && nio.isOpen()) {
            nio.unsafe().forceFlush();
        }
    }

    @Override
    public void setUnfinished(boolean unfinished) {
        closeMode.guard(unfinished || (sender.inFlight() > 0 && !sender.sendsLater()));
        if (!isFirst() && ctx.channel().isOpen()) {
            closer();
        }
    }

    @Override
    public boolean keepsBoundaries() {
        return keepsBoundaries;
    }

    @Override
    public boolean isShared() {
        return sender.isShared();
    }

    @Override
    public BooleanSupplier watchForMeddling() {
        List<String> handlers = ctx.pipeline().names();
        long pending = sender.pendingBytes();
        return () -> !ctx.isRemoved()
                && (sender.pendingBytes() > pending
                        || !handlers.equals(ctx.pipeline().names()));
    }

    // TLS

    @Override
    public boolean speaksTls() {
        return true;
    }

    @Override
    public void secure(SSLEngine engine, boolean raggedEof, List<byte[]> received, Consumer<@Nullable Throwable> done) {
        if (receiver.takesMessages()) {
            done.accept(new SSLException("a MessageStream cannot be upgraded; add an SslHandler before its codecs"));
            abort();
        } else if (receiver.hasEnded() || !ctx.channel().isActive()) {
            done.accept(HandshakeWatcher.peerLeft());
            abort();
        } else {
            receiver.beginHandshake();
            closer();
            tls.start(engine, raggedEof, received, this::closer, done);
        }
    }

    @Override
    public @Nullable SSLSession sslSession() {
        return tls.session();
    }

    @Override
    public @Nullable String applicationProtocol() {
        return tls.applicationProtocol();
    }

    // Ending

    @Override
    public boolean endsWithItsHost() {
        return kit.isOnHostsLoop()
                && ctx.channel() instanceof DuplexChannel
                && ctx.executor().isShuttingDown();
    }

    /** Of a closed native socket: whether its close passed no handler, though its loop goes on. */
    boolean wasClosedByNetty() {
        return ctx.channel() instanceof DuplexChannel
                && !(ctx.channel() instanceof AbstractNioChannel)
                && !ctx.executor().isShuttingDown()
                && (closer == null ? isFirst() : closer.isOpen() && closer.isAtHead());
    }

    @Override
    public boolean provesEnd() {
        return http2 != null;
    }

    @Override
    public boolean canShutdownOutput() {
        return http2 != null || (ctx.channel() instanceof DuplexChannel && !tls.isOn());
    }

    @Override
    public void shutdownOutput() {
        if (http2 != null || sender.hasUnsent()) {
            closer().sendEnd();
        } else {
            // If this fails the peer is gone, which a read will tell.
            ((DuplexChannel) ctx.channel()).shutdownOutput();
        }
    }

    @Override
    public void end(Ending how, boolean peerIsSending) {
        if (how == Ending.LEAVE || !ctx.channel().isOpen()) {
            return;
        }
        if (events == null) {
            ctx.close();
        } else if (how != Ending.END || tls.isHandshaking()) {
            closer().closeNow(how == Ending.CUT || http2 != null);
        } else if (closer == null && isFirst() && !sender.hasUnsent() && (receiver.hasEnded() || !sender.wasUsed())) {
            // Nobody has a last word, and no reply is at risk.
            closeMode.leave();
            ctx.close();
        } else {
            boolean sending = peerIsSending || (sender.wasUsed() && receiver.awaitsTickets());
            closer().awaitLastWords(stallTimeout, sending, receiver.hasEnded());
            // A context that was removed does not know of the closer.
            (ctx.isRemoved() ? ctx.channel() : ctx).close();
        }
        if (!hosted) {
            kit.expectClose(ctx.channel());
        }
    }

    /** The transport has ended, and the socket may go on for long. */
    void forgetTransport() {
        events = NoTransport.INSTANCE;
        sender.forgetTransport();
        receiver.forgetTransport();
    }

    /** The transport has left, and the channel goes on as it was. */
    public void leave() {
        closeMode.leave();
        sender.endClaims();
        if (http2 != null) {
            http2.input.setWindowOpen(true);
        }
        if (closer != null && ctx.pipeline().context(closer) != null) {
            ctx.pipeline().remove(closer);
        }
        if (epollRepair != null) {
            epollRepair.leave(ctx.pipeline());
        }
    }

    /** Whether only our own TLS stands before the socket, and flushes all that it writes. */
    boolean sealsOwnRecords() {
        return !isShared() && tls.isKnown() && !tls.isHandshaking();
    }

    boolean hasTls() {
        return tls.isKnown();
    }

    /** Whether another handler has had TLS write its close_notify, with output still to come. */
    boolean isSealingAPart() {
        return events.hasQueued() && tls.hasClosedOutput();
    }

    // Input

    @Override
    public long inputFootprint() {
        return receiver.heldByCodecs();
    }

    @Override
    public void shedInput() {
        if (closer != null) {
            closer.shedInput();
        }
    }

    @Override
    public long hiddenInput() {
        return receiver.bytesRead();
    }

    @Override
    public void setReading(boolean reading) {
        // A failed handshake begins the close before the transport knows, and a close needs to see the peer's end.
        receiver.setReading(reading || (closer != null && !closer.isOpen()));
    }

    public boolean hasInputEnded() {
        return receiver.hasEnded();
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public @Nullable SocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        if (!type.isInstance(ctx.channel())) {
            return null;
        }
        sender.share();
        return type.cast(ctx.channel());
    }
}
