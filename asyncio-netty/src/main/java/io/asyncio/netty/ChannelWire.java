package io.asyncio.netty;

import static java.util.Objects.requireNonNull;

import io.asyncio.ErrorReport;
import io.asyncio.EventLoop;
import io.asyncio.internal.runtime.Log;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.ArrayChunk;
import io.asyncio.internal.transport.Outbox;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.internal.transport.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.NotYetConnectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Wire} at the end of a stream channel's pipeline, whether the channel is ours or a host's. */
final class ChannelWire extends ChannelInboundHandlerAdapter implements Wire, Sender.Observer {
    private final Scheduler scheduler;
    private final SpareBuffer spareForWrites;
    private final boolean hosted;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private Sender sender;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private ChannelTls tls;

    private @Nullable StreamTransport transport;

    /** What came before there was a transport. The native back ends read a closing peer even with reading off. */
    private @Nullable List<Consumer<StreamTransport>> early;

    private @Nullable SocketAddress localAddress;
    private @Nullable SocketAddress remoteAddress;
    private @Nullable Linger linger;
    private @Nullable UringRepair uringRepair;
    private @Nullable MessageSink sink;
    private @Nullable ChannelGate gate;
    private boolean keepsBoundaries;
    private boolean reading;
    private boolean dataReceived;
    private boolean inputEnded;
    private boolean outputEnded;
    private boolean sendHasFailed;

    ChannelWire(Scheduler scheduler, SpareBuffer spareForWrites, boolean hosted) {
        this.spareForWrites = spareForWrites;
        this.scheduler = scheduler;
        this.hosted = hosted;
    }

    /** Leaves closing to us: Netty would close at the peer's end of stream, and at a failed write with input unread. */
    static void configure(ChannelConfig config) {
        config.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        config.setAutoClose(false);
    }

    static void resetOnClose(Channel channel) {
        try {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        } catch (ChannelException closedAlready) {
            // Then there is nothing left to reset.
        }
    }

    /** A closed channel no longer knows its addresses. */
    void noteAddresses() {
        localAddress = UnixAddresses.forUsers(ctx.channel().localAddress());
        remoteAddress = UnixAddresses.forUsers(ctx.channel().remoteAddress());
    }

    /** Behind a proxy, the connection that matters is the one that its header describes. */
    void noteAddresses(ProxyHeader header) {
        localAddress = header.destination() != null ? header.destination() : localAddress;
        remoteAddress = header.source() != null ? header.source() : remoteAddress;
    }

    /** From now on {@code taker} gets the input, in place of the transport. Returns this wire's place in the pipeline. */
    ChannelHandlerContext divertTo(MessageSink taker) {
        sink = taker;
        keepsBoundaries = true;
        return ctx;
    }

    /** The gate at the front of the pipeline, which this puts there if need be. */
    ChannelGate gate() {
        if (gate == null) {
            gate = new ChannelGate(scheduler, requireNonNull(transport), this::beforeDecodersEnd);
            ctx.pipeline().addFirst(gate);
        }
        return gate;
    }

    void removeGate() {
        if (gate != null) {
            gate.remove();
        }
    }

    /** Whether the next buffer that the channel reads will be copied and released here, and seen by nobody else. */
    boolean copiesInput() {
        return sink == null
                && transport != null
                && !(transport.protocol() instanceof ByteBufProtocol)
                && ctx.pipeline().firstContext() == ctx;
    }

    boolean hasInputEnded() {
        return inputEnded;
    }

    // Wire

    @Override
    public void attach(StreamTransport attached) {
        transport = attached;
        reading = ctx.channel().config().isAutoRead();
        keepsBoundaries = hosted && hasCodec();
        if (keepsBoundaries && ctx.channel() instanceof DuplexChannel) {
            gate();
        }
        if (early != null) {
            early.forEach(event -> event.accept(attached));
            early = null;
        }
        if (tls.peerHasClosed()) {
            peerEnded();
        }
    }

    /** Whether a handler before this one may treat each message as a unit. */
    private boolean hasCodec() {
        for (var entry : ctx.pipeline()) {
            ChannelHandler handler = entry.getValue();
            if (handler == ctx.handler()) {
                break;
            }
            if ((handler instanceof ChannelOutboundHandler || handler instanceof ByteToMessageDecoder)
                    && !(handler instanceof SslHandler)) {
                return true;
            }
        }
        return !(ctx.channel() instanceof DuplexChannel);
    }

    @Override
    public boolean keepsBoundaries() {
        return keepsBoundaries;
    }

    @Override
    public void setReading(boolean asked) {
        boolean wanted = asked || tls.isHandshaking();
        // After the end of the stream there is nothing to read, and on epoll asking would close the channel.
        if (wanted != reading && !inputEnded) {
            reading = wanted;
            ctx.channel().config().setAutoRead(wanted);
            if (wanted && uringRepair != null) {
                uringRepair.readingResumed();
            }
        }
    }

    @Override
    public long inFlight() {
        return sender.inFlight();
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
    public boolean takesFile(FileChannel file) {
        return !keepsBoundaries && !tls.isOn() && BorrowedFileRegion.suits(file, ctx.channel());
    }

    @Override
    public void send(FileChannel file, long position, int count) {
        sender.send(new BorrowedFileRegion(file, position, count, this::fileFailed), count, true);
    }

    private void fileFailed(IOException cause) {
        sendFailed(new IOException("Cannot read the file for " + transport + ": " + cause, cause));
        reset();
    }

    @Override
    public void secure(SSLEngine engine, List<byte[]> received, Consumer<@Nullable Throwable> done) {
        if (sink != null) {
            // Its messages do not pass through the transport, so plaintext ones could be received afterwards.
            done.accept(new SSLException("a MessageStream cannot be upgraded; add an SslHandler before its codecs"));
            abort();
            return;
        }
        if (inputEnded || early != null || !ctx.channel().isActive()) {
            done.accept(HandshakeWatcher.peerLeft());
            abort();
            return;
        }
        dataReceived = false;
        setReading(true);
        tls.start(engine, received, done);
    }

    /** The kernel calls a socket writable only when a third of its buffer is free, which a slow peer takes long to do. */
    @Override
    public void retrySend() {
        if (ctx.channel() instanceof AbstractNioChannel nio) {
            nio.unsafe().forceFlush();
        }
    }

    @Override
    public boolean canShutdownOutput() {
        return ctx.channel() instanceof DuplexChannel && !tls.isOn();
    }

    @Override
    public void shutdownOutput() {
        outputEnded = true;
        // If this fails the peer is gone, which a read will tell.
        ((DuplexChannel) ctx.channel()).shutdownOutput();
    }

    @Override
    public void close(boolean inputDropped) {
        if (tls.isOn()) {
            closeTls(inputDropped);
            return;
        }
        // A codec may have a last word to say in its close, so behind one it is the gate that lingers.
        boolean replyAtRisk = !inputEnded && sender.wasUsed() && !scheduler.isClosed();
        if (!replyAtRisk || !canShutdownOutput() || gate != null) {
            ctx.close();
            return;
        }
        if (!outputEnded) {
            shutdownOutput();
        }
        linger = new Linger(scheduler, ctx, inputDropped);
        setReading(true);
    }

    private void closeTls(boolean inputDropped) {
        if (tls.isHandshaking() || transport == null) {
            abort();
        } else if (inputEnded) {
            tls.close(transport.stallTimeout(), TlsClosing.Peer.ENDED);
        } else {
            boolean sending = inputDropped || (sender.wasUsed() && tls.awaitsTickets(dataReceived));
            tls.close(transport.stallTimeout(), sending ? TlsClosing.Peer.SENDING : TlsClosing.Peer.QUIET);
        }
    }

    @Override
    public void abort() {
        removeGate();
        // Past every handler, since one such as TLS would end the stream in good order.
        ChannelHandlerContext first = ctx.pipeline().firstContext();
        (first != null ? first : ctx).close();
    }

    @Override
    public void reset() {
        resetOnClose(ctx.channel());
        abort();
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
    public @Nullable SSLSession sslSession() {
        return tls.session();
    }

    @Override
    public @Nullable String applicationProtocol() {
        return tls.applicationProtocol();
    }

    @Override
    public <T> @Nullable T unwrap(Class<T> type) {
        return type.isInstance(ctx.channel()) ? type.cast(ctx.channel()) : null;
    }

    // What the sender tells

    @Override
    public void sent() {
        if (transport != null) {
            transport.sent();
        }
    }

    @Override
    public void sendFailed(Throwable cause) {
        sendHasFailed = true;
        if (cause instanceof HostEpoll.BugException && ctx.channel().isOpen()) {
            // At once: Netty has put an end of stream behind the cut reply, and the peer must not get that far.
            reset();
            Log.warn("Reset " + ctx.channel() + ": " + cause.getMessage(), null);
        }
        tell(target -> target.sendFailed(cause));
    }

    // What the pipeline tells

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        uringRepair = UringRepair.of(added.channel());
        tls = new ChannelTls(scheduler, added);
        sender = new Sender(added, spareForWrites, this);
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        if (sink != null) {
            dataReceived = true;
            sink.messageReceived(message);
            return;
        }
        try {
            if (!(message instanceof ByteBuf bytes)) {
                fail(new IllegalStateException(
                        "A protocol or stream takes ByteBufs, but the pipeline of " + ctx.channel()
                                + " gave it a " + message.getClass().getName()
                                + ". Consume that in a handler before it, or use a MessageHandler"));
            } else if (linger != null) {
                linger.inputSeen();
            } else if (bytes.isReadable()) {
                received(bytes);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    private void received(ByteBuf bytes) {
        dataReceived = true;
        if (transport != null) {
            transport.received(new ByteBufChunk(bytes));
        } else {
            ArrayChunk copy = new ArrayChunk(ByteBufUtil.getBytes(bytes));
            tell(target -> target.received(copy));
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext unused) {
        if (uringRepair != null) {
            uringRepair.inputArrived();
        }
        if (transport != null) {
            transport.readComplete();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (sink != null) {
            sink.eventReceived(event);
        }
        if (event instanceof ChannelInputShutdownEvent
                || event instanceof ChannelInputShutdownReadComplete
                || (event instanceof SslCloseCompletionEvent && tls.isOn())) {
            peerEnded();
        }
        if (!hosted) {
            // A host's pipeline goes on, and its tail does this.
            ReferenceCountUtil.release(event);
        }
    }

    /** A failed send takes the socket's error, which leaves an end of stream that the peer never sent. */
    private void beforeDecodersEnd() {
        if (sink != null && (tls.isOn() ? !tls.peerHasClosed() : sendHasFailed)) {
            sink.inputCut();
        }
    }

    private void peerEnded() {
        if (inputEnded) {
            return;
        }
        SSLException truncation = tls.truncation();
        // A closing transport has no reader to mislead, and may have a reply to finish.
        if (truncation != null && (transport == null || !transport.isClosing())) {
            fail(truncation);
            return;
        }
        tls.dropFurtherInput();
        endInput();
        if (keepsBoundaries) {
            tls.endInputOfCodecs();
        }
        tell(StreamTransport::eofReceived);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        // Netty's own shutdown of the output, after a failed write. The input is still to be read.
        if (cause instanceof NotYetConnectedException) {
            return;
        }
        Throwable failure = SocketFailures.normalise(cause);
        // Parsers such as protobuf's refuse with an IOException, though the connection is sound.
        boolean refusal = sink != null && cause instanceof DecoderException && !(failure instanceof SSLException);
        fail(refusal ? cause : failure);
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        // A channel that cannot half-close ends its input this way.
        if (!inputEnded && !(ctx.channel() instanceof DuplexChannel)) {
            tell(StreamTransport::eofReceived);
        }
        endInput();
        tell(target -> target.wireEnded(null));
    }

    private void fail(Throwable cause) {
        if (sink != null && !(cause instanceof IOException)) {
            sink.codecFailed(cause);
            return;
        }
        if (!(cause instanceof IOException)) {
            ((EventLoop) scheduler.loop())
                    .callExceptionHandler(ErrorReport.of("The pipeline of " + ctx.channel() + " failed", cause));
        }
        if (sink != null) {
            sink.inputCut();
        }
        endInput();
        tell(target -> target.wireEnded(cause));
        abort();
    }

    private void endInput() {
        inputEnded = true;
        if (linger != null) {
            linger.finish();
        }
    }

    private void tell(Consumer<StreamTransport> event) {
        if (transport != null) {
            event.accept(transport);
        } else {
            early = early != null ? early : new ArrayList<>();
            early.add(event);
        }
    }
}
