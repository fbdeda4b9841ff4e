package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.netty.internal.repair.HostEpoll;
import io.asyncio.netty.internal.repair.UnixHalfClose;
import io.asyncio.netty.internal.repair.UringRepair;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.NotYetConnectedException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Wire} at the end of a stream channel's pipeline, whether the channel is ours or a host's. */
public final class ChannelWire extends ChannelDuplexHandler implements Wire {
    private enum Input {
        OPEN,
        ENDED,
        /** A decoder takes any end of the input for the end of its last message, so what follows a cut is dropped. */
        CUT
    }

    private final WireKit kit;
    private final Scheduler scheduler;
    private final boolean hosted;
    private final Duration stallTimeout;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private ChannelTls tls;

    @SuppressWarnings("NullAway.Init") // Set by attach, before the channel is polled.
    private WireEvents events;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private Sender sender;

    private @Nullable Closer closer;
    private @Nullable Http2Stream http2;
    private @Nullable UringRepair uringRepair;
    private @Nullable HostEpoll epollRepair;
    private @Nullable SocketAddress localAddress;
    private @Nullable SocketAddress remoteAddress;

    /** Who gets the user events. With it, the input is messages of any type. */
    private @Nullable Consumer<Object> eventTaker;

    private Input input = Input.OPEN;

    /** The bytes that have come in since the codecs last gave a message. */
    private long gathered;

    /** The channel's own SO_LINGER, while ours is in its place. */
    private @Nullable Integer usualLinger;

    private boolean keepsBoundaries;
    private boolean copiesInput;
    private boolean shared;
    private boolean reading;
    private boolean dataReceived;

    public ChannelWire(WireKit kit, boolean hosted, Duration stallTimeout) {
        this.kit = kit;
        this.scheduler = kit.scheduler;
        this.hosted = hosted;
        this.shared = hosted;
        this.stallTimeout = stallTimeout;
    }

    /** Leaves closing to us: Netty would close at the peer's end of stream, and at a failed write with input unread. */
    public static void configure(ChannelConfig config) {
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        config.setAutoClose(false);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        uringRepair = UringRepair.of(added.channel());
        tls = new ChannelTls(added);
    }

    @Override
    public void attach(WireEvents attached) {
        Channel channel = ctx.channel();
        events = attached;
        sender = new Sender(ctx, kit.spareForWrites, attached, this::guardBacklog);
        // A closed channel no longer knows its addresses.
        describe(UnixAddresses.forUsers(channel.localAddress()), UnixAddresses.forUsers(channel.remoteAddress()));
        reading = channel.config().isAutoRead();
        keepsBoundaries = hosted && hasCodec();
        epollRepair = kit.isOnHostsLoop() ? HostEpoll.repair(channel) : null;
        http2 = channel.getClass().getName().startsWith("io.netty.handler.codec.http2.")
                ? new Http2Stream(channel)
                : null;
        if (http2 != null || !isFirst()) {
            closer();
        }
        if (tls.peerHasClosed()) {
            peerEnded();
        } else if (hosted) {
            // Later, because a decoder that is being removed may still hand on its bytes.
            scheduler.soon(this::noticeMissedEnd);
        }
    }

    /** Behind a proxy, the connection that matters is the one that its header describes. */
    public void describe(@Nullable SocketAddress local, @Nullable SocketAddress remote) {
        localAddress = local != null ? local : localAddress;
        remoteAddress = remote != null ? remote : remoteAddress;
    }

    /** Whether a handler before this one may treat each message as a unit. */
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

    private boolean isFirst() {
        return ctx.pipeline().firstContext() == ctx;
    }

    private Closer closer() {
        if (closer == null) {
            closer = new Closer(this, scheduler, ctx.channel(), http2);
            ChannelHandlerContext repair =
                    epollRepair == null ? null : ctx.pipeline().context(epollRepair);
            if (repair != null) {
                ctx.pipeline().addAfter(repair.name(), null, closer);
            } else {
                ctx.pipeline().addFirst(closer);
            }
        }
        return closer;
    }

    // Messages

    /**
     * From now on the input is {@link Message}s, and {@code taker} is lent each user event. The channel is active already,
     * and may have had input, so {@code codecs} are added and then told what they missed.
     */
    public void takeMessages(List<ChannelHandler> codecs, List<Arrival> earlyInput, Consumer<Object> taker) {
        eventTaker = taker;
        keepsBoundaries = true;
        shared = true;
        closer();
        if (codecs.isEmpty() && earlyInput.isEmpty()) {
            return;
        }
        ChannelPipeline pipeline = ctx.pipeline();
        ChannelHandler marker = new ChannelInboundHandlerAdapter();
        ChannelHandlerContext start =
                pipeline.addBefore(ctx.name(), null, marker).context(marker);
        Input before = input;
        input = before == Input.CUT ? Input.ENDED : before;
        try {
            codecs.forEach(codec -> pipeline.addBefore(ctx.name(), null, codec));
            start.fireChannelActive();
            earlyInput.forEach(chunk -> start.fireChannelRead(Unpooled.wrappedBuffer(((Chunk) chunk).takeAll())));
            if (!earlyInput.isEmpty()) {
                start.fireChannelReadComplete();
            }
            if (before == Input.ENDED) {
                start.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            }
        } finally {
            input = before == Input.CUT ? before : input;
            pipeline.remove(marker);
        }
    }

    /** Sends {@code message} through the encoders, to leave at the next flush, and returns its size. */
    public long encode(Object message) {
        return sender.encode(message);
    }

    void gather(Object raw) {
        gathered += keepsBoundaries ? sizeOf(raw) : 0;
    }

    void afterGathering() {
        // A handler may be consuming the input instead of gathering it, and cannot hold more than was allocated.
        if (gathered > MAX_CHUNK && ctx.alloc() instanceof ByteBufAllocatorMetricProvider pool) {
            long used = pool.metric().usedDirectMemory() + pool.metric().usedHeapMemory();
            gathered = used > 0 ? Math.min(gathered, used) : gathered;
        }
        if (gathered > 0) {
            events.progressed();
        }
    }

    private static long sizeOf(Object message) {
        Object content = message instanceof ByteBufHolder holder && holder.refCnt() > 0 ? holder.content() : message;
        return content instanceof ByteBuf bytes ? bytes.readableBytes() : 0;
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
        return sender.hiddenProgress();
    }

    @Override
    public void send(Outbox outbox) {
        sender.send(outbox);
    }

    @Override
    public void send(byte[] data, int offset, int length) {
        sender.send(data, offset, length);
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
    public boolean keepsBoundaries() {
        return keepsBoundaries;
    }

    @Override
    public boolean isShared() {
        return shared;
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
    public void secure(SSLEngine engine, List<byte[]> received, Consumer<@Nullable Throwable> done) {
        if (eventTaker != null) {
            done.accept(new SSLException("a MessageStream cannot be upgraded; add an SslHandler before its codecs"));
            abort();
        } else if (input != Input.OPEN || !ctx.channel().isActive()) {
            done.accept(HandshakeWatcher.peerLeft());
            abort();
        } else {
            dataReceived = false;
            setReading(true);
            tls.start(engine, received, closer(), done);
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
    public boolean canShutdownOutput() {
        return http2 != null || (ctx.channel() instanceof DuplexChannel && !tls.isOn());
    }

    @Override
    public void shutdownOutput() {
        if (http2 != null) {
            closer().sendHttp2End();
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
            closer().closeNow(how == Ending.CUT);
        } else if (closer == null && isFirst() && (input != Input.OPEN || !sender.wasUsed())) {
            // Nobody has a last word, and no reply is at risk.
            ctx.close();
        } else {
            boolean sending = peerIsSending || (sender.wasUsed() && tls.awaitsTickets(dataReceived));
            closer().awaitLastWords(stallTimeout, sending, input != Input.OPEN);
            // A context that was removed does not know of the closer.
            (ctx.isRemoved() ? ctx.channel() : ctx).close();
        }
    }

    /** Another handler closes the channel. */
    @Override
    public void close(ChannelHandlerContext unused, ChannelPromise promise) {
        if (events != null && ctx.channel().isOpen()) {
            closer();
        }
        ctx.close(promise);
    }

    /** The transport has left, and the channel goes on as it was. */
    public void leave() {
        resetOnClose(false);
        if (closer != null && ctx.pipeline().context(closer) != null) {
            ctx.pipeline().remove(closer);
        }
        if (epollRepair != null) {
            epollRepair.leave(ctx.pipeline());
        }
        sender.forgetBacklog();
    }

    /** A host that shuts down closes its channels past every handler, which must not make an end of half a reply. */
    private void guardBacklog() {
        if (kit.isOnHostsLoop()) {
            resetOnClose(events.hasQueued() || (sender.inFlight() > 0 && !sendsLater()));
        }
    }

    void resetOnClose(boolean reset) {
        if (reset == (usualLinger != null) || !(ctx.channel() instanceof SocketChannel socket)) {
            return;
        }
        try {
            int next = usualLinger != null ? usualLinger : 0;
            usualLinger = reset ? socket.config().getSoLinger() : null;
            socket.config().setSoLinger(next);
        } catch (ChannelException closedAlready) {
            // Then there is nothing left to reset.
        }
    }

    boolean hasQueued() {
        return events.hasQueued();
    }

    /** Whether the socket has been given bytes that the kernel has not taken. */
    boolean hasUnsent() {
        ChannelOutboundBuffer buffer = ctx.channel().unsafe().outboundBuffer();
        return (buffer != null && !buffer.isEmpty()) || (epollRepair != null && !epollRepair.isIdle());
    }

    boolean sendsLater() {
        return ctx.channel().getClass().getSimpleName().startsWith("IoUring");
    }

    /** Whether another handler has had TLS write its close_notify, with output still to come. */
    boolean isSealingAPart() {
        return events.hasQueued() && tls.hasClosedOutput();
    }

    // Input

    @Override
    public void setReading(boolean asked) {
        boolean wanted = asked || tls.isHandshaking();
        // After the end of the stream there is nothing to read, and on epoll asking would close the channel.
        if (wanted != reading && input == Input.OPEN) {
            reading = wanted;
            ctx.channel().config().setAutoRead(wanted);
            if (wanted && uringRepair != null) {
                uringRepair.readingResumed();
            } else if (wanted && http2 != null) {
                scheduler.soon(this::noticeMissedEnd);
            }
        }
    }

    @Override
    public long inputFootprint() {
        return gathered;
    }

    /** Whether the next buffer that the channel reads will most likely be copied and released here. */
    boolean copiesInput() {
        return copiesInput && isFirst();
    }

    public boolean hasInputEnded() {
        return input != Input.OPEN;
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        long size = Math.max(gathered, eventTaker == null ? 0 : sizeOf(message));
        gathered = 0;
        dataReceived = true;
        if (eventTaker != null && input != Input.CUT) {
            events.received(new Message(message, size, ReferenceCountUtil::safeRelease), false);
            return;
        }
        try {
            if (input == Input.CUT) {
                return;
            }
            if (!(message instanceof ByteBuf bytes)) {
                fail(new IllegalStateException(
                        "A protocol or stream takes ByteBufs, but the pipeline of " + ctx.channel()
                                + " gave it a " + message.getClass().getName()
                                + ". Consume that in a handler before it, or use a MessageHandler"));
            } else if (bytes.isReadable() || keepsBoundaries) {
                ByteBufChunk chunk = new ByteBufChunk(bytes, kit.zeroCopy);
                // Another handler may pass a message on from a timer or a listener, with no read-complete to follow.
                events.received(chunk, kit.spareForReads.is(bytes) || (!hosted && isFirst()));
                copiesInput = !chunk.wasLent();
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext unused) {
        if (uringRepair != null) {
            uringRepair.inputArrived();
        }
        if (hosted && localAddress instanceof UnixDomainSocketAddress && ctx.channel() instanceof AbstractNioChannel) {
            UnixHalfClose.afterRead(ctx.channel());
        }
        events.readComplete();
    }

    static boolean isEndOfInput(Object event) {
        return event instanceof ChannelInputShutdownEvent || event instanceof ChannelInputShutdownReadComplete;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (eventTaker != null) {
            eventTaker.accept(event);
        }
        if (http2 == null && (isEndOfInput(event) || (event instanceof SslCloseCompletionEvent && tls.isOn()))) {
            peerEnded();
        } else if (http2 != null && (isEndOfInput(event) || event instanceof SslCloseCompletionEvent)) {
            // The connection's input has ended, so no more of this stream can come than waits in its channel.
            setReading(true);
            if (input == Input.OPEN && !http2.peerHasEnded()) {
                fail(http2.cut());
            }
        }
        if (!hosted) {
            // A host's pipeline goes on, and its tail does this.
            ReferenceCountUtil.release(event);
        }
    }

    /** The end may have passed before this wire came. */
    private void noticeMissedEnd() {
        if (ctx.isRemoved() || !ctx.channel().isOpen()) {
            return;
        }
        if (http2 != null
                ? reading && http2.peerHasEnded()
                : ctx.channel() instanceof DuplexChannel socket && socket.isInputShutdown()) {
            peerEnded();
        }
    }

    /** A failed send takes the socket's error, which leaves an end of stream that the peer never sent. */
    void beforeDecodersEnd() {
        if (input == Input.OPEN && !ctx.channel().isOpen() && lossAtClose() != null) {
            channelInactive(ctx);
        } else if (input == Input.OPEN && (tls.isOn() ? !tls.peerHasClosed() : sender.hasFailed())) {
            input = Input.CUT;
            events.inputEnded(ctx.channel().isOpen() ? tls.truncation() : null);
        }
    }

    void peerEnded() {
        if (input != Input.OPEN) {
            return;
        }
        SSLException truncation = tls.truncation();
        input = truncation == null ? Input.ENDED : Input.CUT;
        if (truncation == null) {
            tls.dropFurtherInput();
            if (keepsBoundaries) {
                tls.endInputOfCodecs();
            }
        }
        events.inputEnded(truncation);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        // Netty's own shutdown of the output, after a failed write. The input is still to be read.
        if (cause instanceof NotYetConnectedException || events == null) {
            return;
        }
        Throwable failure = SocketFailures.normalise(http2 == null ? cause : http2.normalise(cause));
        // Parsers such as protobuf's refuse with an IOException, though the connection is sound.
        boolean refusal = cause instanceof DecoderException && !(failure instanceof SSLException);
        if (eventTaker == null || (failure instanceof IOException && !refusal)) {
            fail(failure);
        } else if (input != Input.CUT) {
            events.received(Message.failure(cause), false);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        if (events == null) {
            return;
        }
        IOException loss = input == Input.OPEN ? lossAtClose() : null;
        if (loss == null && !(ctx.channel() instanceof DuplexChannel)) {
            // A channel that cannot half-close ends its input this way.
            peerEnded();
        }
        input = loss != null ? Input.CUT : input == Input.OPEN ? Input.ENDED : input;
        events.wireEnded(loss);
    }

    /** What a close amounts to if the peer has not ended. Null if it was the program's own choice. */
    private @Nullable IOException lossAtClose() {
        if (http2 != null) {
            return http2.cut();
        }
        return ctx.channel() instanceof DuplexChannel && ctx.executor().isShuttingDown()
                ? new SocketException("The connection was closed, since its event loop is shutting down")
                : null;
    }

    private void fail(Throwable cause) {
        if (!(cause instanceof IOException)) {
            scheduler.report("The pipeline of " + ctx.channel() + " failed", cause);
        }
        input = Input.CUT;
        events.wireEnded(cause);
        end(Ending.CUT, false);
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
        boolean wanted = type.isInstance(ctx.channel());
        shared |= wanted;
        return wanted ? type.cast(ctx.channel()) : null;
    }
}
