package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.asyncio.netty.internal.buffer.Footprints;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.asyncio.netty.internal.repair.HostEpoll;
import io.asyncio.netty.internal.wire.NettyParcel.Unencoded;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.ChannelPromise;
import io.netty.channel.CombinedChannelDuplexHandler;
import io.netty.handler.codec.MessageToByteEncoder;
import io.netty.handler.codec.MessageToMessageEncoder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sends a {@link Sender}'s messages through the pipeline's encoders, and joins the short pieces that come out. */
final class Encoding {
    /** What a message counts for when a handler keeps it back, unseen, until the flush. */
    private static final long LEAST_SIZE = 96;

    /** All the pieces of such a message will join a {@link Batch}. */
    private static final int SHORT_MESSAGE = 1024;

    /** The promises of fewer messages cost less than a look at the pipeline. */
    private static final int SHORTEST_RUN = 6;

    /** They pass each frame straight on. By name, as the codec may be absent. */
    private static final Set<String> WEB_SOCKETS = Set.of(
            "io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler",
            "io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler");

    private final Sender sender;
    private final ChannelHandlerContext ctx;
    private final WireKit kit;
    private boolean underWay;

    /** How many messages wait for a flush, and how many the last one had. */
    private int unflushed;

    private int lastFlushed;

    /** The message under way has a void promise. */
    private boolean unwatched;

    private @Nullable Throwable unwatchedFailure;
    private @Nullable Batch batch;
    private int lastBatchSize;
    private long passedToNoQueue;

    Encoding(Sender sender, ChannelHandlerContext ctx, WireKit kit) {
        this.sender = sender;
        this.ctx = ctx;
        this.kit = kit;
    }

    // At the wire's end of the pipeline

    /** Returns the bytes that came of it. It leaves at the next flush. */
    long encode(Object message) {
        long estimate = Math.max(
                ctx.channel().config().getMessageSizeEstimator().newHandle().size(message), Footprints.sizeOf(message));
        return encode(message, bytesAtHead(), estimate);
    }

    /** Its promise also stands for whatever was written since the channel held {@code before} bytes. */
    private long encode(Object message, long before, long estimate) {
        Sending sending = sender.newSending();
        passToEncoders(message, sending);
        checkNotRefused(message, sending.cause());
        long growth = bytesAtHead() - before;
        long size = Math.max(growth > 0 ? growth : estimate, LEAST_SIZE);
        sending.count(size, size);
        sending.watch();
        return size;
    }

    /**
     * Takes the {@link Unencoded} messages at the head of {@code outbox}. A promise costs an encoder more than a short
     * message does, so a run of those has one, for its last. Netty's own encoders all take a void promise.
     */
    void encodeAndFlush(Outbox outbox) {
        boolean sharesPromises = outbox.parcelCount() >= SHORTEST_RUN
                && sender.isPlainSocket()
                && ctx.pipeline().first() instanceof Closer
                && allOutbound(handler -> isNettys(handler) && failsAtOnce(handler));
        long before = 0;
        long estimate = 0;
        try {
            while (outbox.firstParcel() instanceof Unencoded next) {
                outbox.takeParcel();
                before = estimate == 0 ? bytesAtHead() : before;
                estimate += next.size();
                if (sharesPromises && next.size() <= SHORT_MESSAGE && outbox.firstParcel() instanceof Unencoded) {
                    encodeUnwatched(next.message());
                } else {
                    encode(next.message(), before, estimate);
                    estimate = 0;
                }
            }
        } finally {
            flush();
        }
    }

    /** Only its growth means anything. A channel that is no socket, such as an HTTP/2 stream, shows no queue. */
    private long bytesAtHead() {
        return sender.pendingBytes() + passedToNoQueue;
    }

    private void encodeUnwatched(Object message) {
        unwatched = true;
        try {
            passToEncoders(message, ctx.voidPromise());
        } finally {
            unwatched = false;
        }
        Throwable failure = unwatchedFailure;
        if (failure != null) {
            unwatchedFailure = null;
            checkNotRefused(message, failure);
            sender.fail(failure);
        }
    }

    private void passToEncoders(Object message, ChannelPromise promise) {
        unflushed++;
        underWay = true;
        try {
            ctx.write(message, promise);
        } finally {
            underWay = false;
        }
    }

    private void checkNotRefused(Object message, @Nullable Throwable failure) {
        if (failure != null && !(SocketFailures.normalise(failure) instanceof IOException)) {
            throw new IllegalArgumentException(
                    "The codecs of " + sender.events() + " cannot encode this "
                            + message.getClass().getName() + ": " + failure.getMessage(),
                    failure);
        }
    }

    boolean hasOnlyNettysEncoders() {
        return allOutbound(Encoding::isNettys);
    }

    /** Whether a handler or the channel may read a message's bytes after it has been written. */
    boolean mayKeepMessages() {
        // NIO copies what it queues off the heap only if that is cheap.
        return !sender.isPlainSocket()
                || !ctx.alloc().isDirectBufferPooled()
                || !allOutbound(handler -> failsAtOnce(handler) && !(handler instanceof SslHandler));
    }

    /** The combined handler may hold anyone's encoder. */
    private static boolean isNettys(ChannelHandler handler) {
        return handler.getClass().getName().startsWith("io.netty.")
                && handler.getClass() != CombinedChannelDuplexHandler.class;
    }

    /** Whether it keeps no message back, for a later encoder to refuse unseen. TLS keeps only bytes. */
    private static boolean failsAtOnce(ChannelHandler handler) {
        return handler instanceof MessageToMessageEncoder
                || handler instanceof MessageToByteEncoder
                || handler instanceof CombinedChannelDuplexHandler
                || handler instanceof SslHandler
                || WEB_SOCKETS.contains(handler.getClass().getName());
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean allOutbound(Predicate<ChannelHandler> test) {
        for (var entry : ctx.pipeline()) {
            ChannelHandler handler = entry.getValue();
            if (handler == ctx.handler()) {
                break;
            }
            if (handler instanceof ChannelOutboundHandler
                    && !(handler instanceof Closer || handler instanceof HostEpoll || test.test(handler))) {
                return false;
            }
        }
        return true;
    }

    boolean needsFlush() {
        return unflushed > 0;
    }

    void flush() {
        if (unflushed > 0) {
            lastFlushed = unflushed;
            unflushed = 0;
            ctx.flush();
        }
    }

    // At the head of the pipeline

    /** Takes a piece of the message under way, drops whatever might follow a hole, or returns false. */
    boolean gather(ChannelHandlerContext head, Object message, ChannelPromise promise) {
        if (underWay
                && !sender.hasFailed()
                && mayGatherAt(head)
                && message instanceof ByteBuf piece
                && (Batch.suits(piece) || isWorthASend(piece))
                && (unwatched || !promise.isVoid())) {
            join(piece, promise);
            return true;
        }
        sendBatch(false);
        boolean dropped = sender.hasFailed() && sender.isPlainSocket();
        if (dropped) {
            ReferenceCountUtil.release(message);
            promise.tryFailure(new ClosedChannelException());
        } else if (underWay || promise instanceof Sending) {
            passedToNoQueue += sender.showsQueue() ? 0 : Footprints.sizeOf(message);
            sender.noteQueued(message, promise);
        }
        return dropped;
    }

    private void join(ByteBuf piece, ChannelPromise promise) {
        Batch open = batch != null ? batch : new Batch(ctx.channel(), sender, kit);
        if (Batch.suits(piece)) {
            batch = open;
            open.add(piece, lastBatchSize);
            open.watch(promise);
            if (open.isFull()) {
                sendBatch(false);
            }
        } else {
            batch = null;
            open.watch(promise);
            open.sendWith(piece);
        }
    }

    /**
     * The channel would copy a long piece off the heap, and by the flush that copy would have left the CPU's cache. So it
     * goes at once, unless its message is likely to share a system call with others.
     */
    private boolean isWorthASend(ByteBuf piece) {
        return unflushed == 1 && lastFlushed <= 1 && Batch.mayEndWith(piece) && sender.mayStageBatch();
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean mayGatherAt(ChannelHandlerContext head) {
        return sender.isPlainSocket()
                && ctx.pipeline().firstContext() == head
                && (batch != null || ctx.channel().isActive());
    }

    /** A void promise sends its failure here. Returns whether this one is of the message under way. */
    boolean claimsFailure(Throwable cause) {
        if (unwatched && unwatchedFailure == null) {
            unwatchedFailure = cause;
        }
        return unwatched;
    }

    boolean hasBatch() {
        return batch != null;
    }

    int batchSize() {
        return batch == null ? 0 : batch.size();
    }

    /** Before anything else passes the head. */
    void sendBatch(boolean flushing) {
        Batch whole = batch;
        if (whole != null) {
            batch = null;
            lastBatchSize = whole.size();
            whole.send(flushing);
        }
    }
}
