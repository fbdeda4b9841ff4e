package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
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
import java.io.IOException;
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

    private final Sender sender;
    private final ChannelHandlerContext ctx;
    private boolean underWay;
    private boolean unflushed;

    /** The message under way has a void promise. */
    private boolean unwatched;

    private @Nullable Throwable unwatchedFailure;
    private @Nullable Batch batch;
    private int lastBatchSize;

    Encoding(Sender sender, ChannelHandlerContext ctx) {
        this.sender = sender;
        this.ctx = ctx;
    }

    // At the wire's end of the pipeline

    /** Returns the bytes that came of it. It leaves at the next flush. */
    long encode(Object message) {
        long estimate =
                ctx.channel().config().getMessageSizeEstimator().newHandle().size(message);
        return encode(message, sender.pendingBytes(), estimate);
    }

    /** Its promise also stands for whatever was written since the channel held {@code before} bytes. */
    private long encode(Object message, long before, long estimate) {
        Sender.Sending sending = sender.newSending();
        passToEncoders(message, sending);
        checkNotRefused(message, sending.cause());
        long growth = sender.pendingBytes() - before;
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
                before = estimate == 0 ? sender.pendingBytes() : before;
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
        unflushed = true;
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
                || handler instanceof SslHandler;
    }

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
        return unflushed;
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            ctx.flush();
        }
    }

    // At the head of the pipeline

    /** Takes a short piece of the message under way, or returns false. */
    boolean gather(ChannelHandlerContext head, Object message, ChannelPromise promise) {
        boolean isVoid = promise.isVoid();
        if (!underWay
                || !mayGatherAt(head)
                || !(message instanceof ByteBuf piece && Batch.suits(piece))
                || (isVoid && !unwatched)) {
            sendBatch(false);
            return false;
        }
        batch = batch != null ? batch : new Batch(ctx.channel());
        batch.add(piece, lastBatchSize);
        if (!isVoid) {
            batch.watch(promise);
        }
        if (batch.isFull()) {
            sendBatch(false);
        }
        return true;
    }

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
            whole.send(flushing ? sender : null);
        }
    }
}
