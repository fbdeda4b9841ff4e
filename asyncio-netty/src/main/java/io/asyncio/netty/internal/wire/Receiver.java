package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.netty.internal.buffer.CodecMemory;
import io.asyncio.netty.internal.buffer.Footprints;
import io.asyncio.netty.internal.buffer.ShortReads;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.asyncio.netty.internal.repair.ChannelFacts;
import io.asyncio.netty.internal.repair.HeldInput;
import io.asyncio.netty.internal.repair.UnixHalfClose;
import io.asyncio.netty.internal.repair.UringHalfClose;
import io.asyncio.netty.internal.repair.UringRepair;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.NotYetConnectedException;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The last handler of a stream channel: it turns what the pipeline tells into input, an end or a cut. */
final class Receiver extends ChannelDuplexHandler {
    private enum Input {
        OPEN,
        ENDED,
        /** A decoder takes any end of the input for the end of its last message, so what follows a cut is dropped. */
        CUT
    }

    private static final int LONG_BATCH = 64 * 1024;

    /** About what an HTTP/2 frame's objects and buffer take. A window lets a peer send one for each byte. */
    private static final int FRAME_OVERHEAD = 256;

    private final ChannelWire wire;
    private final WireKit kit;
    private final Scheduler scheduler;
    private final boolean hosted;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    @SuppressWarnings("NullAway.Init") // Likewise.
    private ChannelTls tls;

    @SuppressWarnings("NullAway.Init") // Set by attach, before the channel is polled. A failed connect has none.
    private WireEvents events;

    private @Nullable Http2Stream http2;
    private @Nullable UringRepair uringRepair;

    /** Who gets the user events. With it, the input is messages of any type. */
    private @Nullable Consumer<Object> eventTaker;

    private Input input = Input.OPEN;

    /** Null while no input has passed a decoder, nor is to. */
    private @Nullable Decoding decoding;

    private int readInBatch;
    private boolean endedWithinMessage;

    private boolean copiesInput;
    /** The last of the {@link ShortReads} that the channel was given. */
    private @Nullable ByteBuf shortRead;

    private boolean reading;
    private boolean dataReceived;

    Receiver(ChannelWire wire, WireKit kit, boolean hosted) {
        this.wire = wire;
        this.kit = kit;
        this.scheduler = kit.scheduler;
        this.hosted = hosted;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        tls = new ChannelTls(added);
        uringRepair = UringRepair.of(added.channel(), scheduler);
        wire.placeAt(added, tls);
    }

    void attach(WireEvents attached, @Nullable Http2Stream stream) {
        events = attached;
        http2 = stream;
        reading = ctx.channel().config().isAutoRead();
        if (hosted && ChannelFacts.isInputShutdown(ctx.channel())) {
            UringHalfClose.watch(ctx.channel());
        }
        if (tls.peerHasClosed()) {
            peerEnded();
        } else if (hosted) {
            // Later, because a decoder that is being removed may still hand on its bytes.
            scheduler.soon(this::noticeMissedEnd);
        }
    }

    void forgetTransport() {
        events = NoTransport.INSTANCE;
        eventTaker = eventTaker == null ? null : event -> {};
    }

    boolean takesMessages() {
        return eventTaker != null;
    }

    void beginHandshake() {
        dataReceived = false;
        setReading(true);
    }

    /** Whether session tickets may be on their way: a server sends them unasked, ahead of its first data. */
    boolean awaitsTickets() {
        return !dataReceived && tls.isClient();
    }

    void takeMessages(List<ChannelHandler> codecs, List<Arrival> earlyInput, Consumer<Object> taker) {
        eventTaker = taker;
        if (!hosted) {
            decoding().giveOwnAllocatorTo(ctx.channel());
        }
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
        decoding().forgetCodecs();
        if (!earlyInput.isEmpty()) {
            countCodecs(0);
            noteEndWithinMessage();
        }
    }

    /** From the head of the pipeline: passes what the channel has read on to the codecs. */
    void decode(ChannelHandlerContext head, Object raw) {
        long size = Footprints.sizeOf(raw);
        int holders = ReferenceCountUtil.refCnt(raw);
        decoding().pass(head, raw, size);
        // Our own TLS lets a buffer go only when it has decrypted all of it.
        if (heldByCodecs() > 0 || takesMessages() || !decryptsInput() || ReferenceCountUtil.refCnt(raw) >= holders) {
            countCodecs(size);
        }
        noteRead(size);
    }

    /** A host's channel reads up to 16 times in a poll, where ours read once. */
    private void noteRead(long size) {
        if (hosted) {
            readInBatch = (int) Math.min(readInBatch + size, LONG_BATCH);
            if (readInBatch == LONG_BATCH) {
                events.batchIsLong();
            }
        }
    }

    private Decoding decoding() {
        decoding = decoding != null ? decoding : new Decoding();
        return decoding;
    }

    private boolean isDecoding() {
        return decoding != null && decoding.isUnderWay();
    }

    private void countCodecs(long read) {
        if (decoding().recount(ctx.pipeline(), read)) {
            events.progressed();
        }
    }

    long heldByCodecs() {
        return decoding == null ? 0 : decoding.held();
    }

    long bytesRead() {
        return decoding == null ? 0 : decoding.bytesRead();
    }

    void setReading(boolean asked) {
        boolean wanted = asked || tls.isHandshaking();
        if (http2 != null && input == Input.OPEN) {
            http2.input.setWindowOpen(wanted);
            wanted = true;
        }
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

    boolean isReading() {
        return reading;
    }

    /** Before the input ends. */
    void takeInputHeldAhead() {
        if (input == Input.OPEN) {
            HeldInput.freeAheadOf(ctx);
        }
    }

    /** Whether the next buffer that the channel reads will most likely be copied and released here. */
    boolean copiesInput() {
        return copiesInput && wire.isFirst();
    }

    /** Whether that buffer will go to our own TLS, which keeps it only if it ends within a record. */
    boolean decryptsInput() {
        return wire.sealsOwnRecords();
    }

    /** Returns {@code buffer}, into which the channel is about to read. */
    ByteBuf expectShort(ByteBuf buffer) {
        shortRead = buffer;
        return buffer;
    }

    boolean hasEnded() {
        return input != Input.OPEN;
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        long buffers = decoding == null ? 0 : decoding.buffersOfMessage();
        long madeOf = decoding == null ? 0 : decoding.takeMessage();
        dataReceived = true;
        if (eventTaker != null && input != Input.CUT) {
            long size = Footprints.sizeOf(message);
            long footprint =
                    Math.max(buffers, Footprints.ofMessage(message, size)) + (http2 == null ? 0 : FRAME_OVERHEAD);
            events.received(
                    new Message(message, Math.max(madeOf, size), footprint, ReferenceCountUtil::safeRelease), false);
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
            } else if (bytes.isReadable() || wire.keepsBoundaries()) {
                ByteBufChunk chunk = new ByteBufChunk(bytes, kit.zeroCopy);
                // Another handler may pass a message on from a timer or a listener, with no read-complete to follow.
                boolean inBatch = kit.spareForReads.is(bytes)
                        || (isDecoding() ? wire.sealsOwnRecords() : !hosted && wire.isFirst());
                int size = bytes.readableBytes();
                events.received(chunk, inBatch);
                copiesInput = !chunk.wasLent();
                if (!isDecoding()) {
                    noteRead(size);
                }
            }
        } finally {
            release(message);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void release(Object message) {
        // A handler that was added during the read may have kept the buffer.
        if (message == shortRead && copiesInput()) {
            kit.shortReads.giveBack(shortRead);
        } else if (!kit.spareForReads.takeBack(message)) {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext unused) {
        readInBatch = 0;
        if (uringRepair != null) {
            uringRepair.inputArrived();
        }
        if (hosted
                && wire.localAddress() instanceof UnixDomainSocketAddress
                && ctx.channel() instanceof AbstractNioChannel) {
            UnixHalfClose.afterRead(ctx.channel());
        }
        events.readComplete();
        // Not on epoll, where an event that is still to come would reach a new socket with a closed one's descriptor.
        if (!hosted && !isDecoding() && wire.isFirst() && ctx.channel() instanceof AbstractNioChannel) {
            scheduler.splitPollIfDue();
        }
    }

    static boolean isEndOfInput(Object event) {
        return event instanceof ChannelInputShutdownEvent || event instanceof ChannelInputShutdownReadComplete;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (isEndOfInput(event)) {
            UringHalfClose.watch(ctx.channel());
        }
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
        if (http2 != null ? reading && http2.peerHasEnded() : ChannelFacts.isInputShutdown(ctx.channel())) {
            peerEnded();
        }
    }

    /** A failed send takes the socket's error, which leaves an end of stream that the peer never sent. */
    void beforeDecodersEnd() {
        takeInputHeldAhead();
        if (input == Input.OPEN && !ctx.channel().isOpen() && lossAtClose() != null) {
            channelInactive(ctx);
        } else if (input == Input.OPEN
                && (tls.needsCloseNotify()
                        ? !tls.peerHasClosed()
                        : wire.sender().hasFailed())) {
            input = Input.CUT;
            events.inputEnded(ctx.channel().isOpen() ? tls.truncation() : null);
        }
    }

    void peerEnded() {
        takeInputHeldAhead();
        if (input != Input.OPEN) {
            return;
        }
        SSLException truncation = tls.truncation();
        input = truncation == null ? Input.ENDED : Input.CUT;
        if (truncation == null) {
            tls.dropFurtherInput();
            if (wire.keepsBoundaries()) {
                tls.endInputOfCodecs();
            }
            noteEndWithinMessage();
        }
        events.inputEnded(truncation);
    }

    /** An aggregator complains only when the channel closes, and a peer's end leaves that open. */
    private void noteEndWithinMessage() {
        endedWithinMessage = input == Input.ENDED && takesMessages() && CodecMemory.isAggregating(ctx.pipeline());
    }

    boolean endedWithinMessage() {
        return endedWithinMessage;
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
        if (input == Input.ENDED && wire.wasClosedByNetty()) {
            // From 4.2.22 on, the native back ends close at a reset that follows the peer's end, and give no cause.
            events.wireEnded(new SocketException("Connection reset"));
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
        return wire.endsWithItsHost()
                ? new SocketException("The connection was closed, since its event loop is shutting down")
                : null;
    }

    private void fail(Throwable cause) {
        input = Input.CUT;
        try {
            if (!(cause instanceof IOException)) {
                scheduler.report("The pipeline of " + ctx.channel() + " failed", cause);
            }
        } catch (OutOfMemoryError shortage) {
            Log.missed(cause);
        }
        try {
            events.wireEnded(cause);
            wire.end(Ending.CUT, false);
        } catch (OutOfMemoryError shortage) {
            // Netty would only log it, and the reader would never learn that its input has ended.
            scheduler.ruin(shortage);
        }
    }

    /** Another handler writes. */
    @Override
    public void write(ChannelHandlerContext unused, Object message, ChannelPromise promise) {
        if (events != null) {
            events.othersWrite();
        }
        ctx.write(message, promise);
    }

    /** Another handler closes the channel. */
    @Override
    public void close(ChannelHandlerContext unused, ChannelPromise promise) {
        if (events != null && ctx.channel().isOpen()) {
            events.othersWrite();
            wire.closer();
        }
        ctx.close(promise);
    }
}
