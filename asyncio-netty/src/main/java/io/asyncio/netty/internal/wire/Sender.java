package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.netty.internal.buffer.Claims;
import io.asyncio.netty.internal.buffer.Footprints;
import io.asyncio.netty.internal.buffer.SharedOutput;
import io.asyncio.netty.internal.buffer.Views;
import io.asyncio.netty.internal.kernel.Outlet;
import io.asyncio.netty.internal.kernel.SocketFailures;
import io.asyncio.netty.internal.repair.ChannelFacts;
import io.asyncio.netty.internal.repair.HostEpoll;
import io.asyncio.netty.internal.repair.UringBlocking;
import io.asyncio.netty.internal.wire.NettyParcel.Unencoded;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.ChannelOutputShutdownException;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a channel, and counts the bytes that the kernel has not taken. Netty's own count will not do: it adds an
 * overhead for each message, and does not fall during a partial write.
 */
final class Sender {
    /** Each message in Netty's queue costs far more than a few bytes do in ours. */
    private static final int MOST_MESSAGES = 1024;

    private final ChannelHandlerContext ctx;
    private final ChannelPipeline pipeline;
    private final Channel.Unsafe socket;
    private final WireKit kit;
    private final @Nullable HostEpoll epollRepair;
    private final @Nullable Outlet outlet;
    private final boolean sendsLater;
    private final boolean blocks;
    private WireEvents events;
    private boolean shared;

    /** Whether the pipeline is sure to have no other handler, which spares a look at it. */
    private boolean alone;

    private long inFlight;
    private long footprint;
    private long lastPending;
    private long hiddenProgress;
    private @Nullable Claims claims;
    private boolean used;
    private boolean failed;
    private @Nullable Encoding encoding;

    Sender(ChannelHandlerContext ctx, WireKit kit, WireEvents events, @Nullable HostEpoll epollRepair) {
        this.ctx = ctx;
        this.pipeline = ctx.pipeline();
        this.socket = ctx.channel().unsafe();
        this.kit = kit;
        this.events = events;
        this.epollRepair = epollRepair;
        this.outlet = Outlet.of(ctx.channel());
        this.sendsLater = ChannelFacts.isUring(ctx.channel());
        this.blocks = UringBlocking.blocks(ctx.channel());
        this.alone = epollRepair == null;
    }

    WireEvents events() {
        return events;
    }

    void forgetTransport() {
        events = NoTransport.INSTANCE;
    }

    /** Code outside the library has the channel. */
    void share() {
        shared = true;
        alone = false;
    }

    /** The library is about to add a handler. */
    void expectCompany() {
        alone = false;
    }

    boolean isShared() {
        return shared;
    }

    /** Whether the transport has output that it has not passed on. */
    boolean hasQueued() {
        return events.hasQueued();
    }

    /** Whether the socket has been given bytes, by anyone, that the kernel has not taken. */
    boolean hasUnsent() {
        ChannelOutboundBuffer buffer = socket.outboundBuffer();
        return hasBatch() || (buffer != null && !buffer.isEmpty()) || (epollRepair != null && !epollRepair.isIdle());
    }

    /** Whether what is in the channel's queue waits for the next poll, even if the kernel has room. */
    boolean sendsLater() {
        return sendsLater;
    }

    /** A buffer is held whole until its last byte has gone. */
    long footprint() {
        return footprint;
    }

    /** Counts the looks at which Netty's own queue had shrunk. */
    long hiddenProgress() {
        long pending = pendingBytes();
        hiddenProgress += pending < lastPending ? 1 : 0;
        lastPending = pending;
        return hiddenProgress;
    }

    boolean showsQueue() {
        return socket.outboundBuffer() != null;
    }

    long pendingBytes() {
        ChannelOutboundBuffer buffer = socket.outboundBuffer();
        long queued = buffer == null
                ? 0
                : buffer.totalPendingWriteBytes() - (buffer.isEmpty() ? 0 : buffer.currentProgress());
        return encoding == null ? queued : queued + encoding.batchSize();
    }

    /**
     * Another handler's write can take the socket's error just as ours can, and nobody else would tell of it. And an
     * encoder tells of a piece that found no memory only when the pieces around it have been sent.
     */
    void watchForeign(ChannelPromise promise) {
        if (!(promise instanceof Sending) && !promise.isVoid()) {
            promise.addListener(write -> {
                if (write.cause() instanceof ChannelOutputShutdownException error && error.getCause() != null) {
                    fail(error);
                } else if (write.cause() instanceof OutOfMemoryError shortage) {
                    failInCopying(shortage);
                }
            });
        }
    }

    boolean hasFailed() {
        return failed;
    }

    long inFlight() {
        return inFlight;
    }

    /** Whether anything was ever sent. */
    boolean wasUsed() {
        return used;
    }

    void send(Outbox outbox) {
        int plain = outbox.bytesAhead(Wire.MAX_CHUNK);
        if (plain > 0 && plain == Math.min(outbox.size(), Wire.MAX_CHUNK) && mayStage()) {
            outbox.takeBytes(plain, kit.staging.clear(ctx), ByteBuffer::put);
            sendStaged();
        } else if (outbox.firstParcel() instanceof Unencoded) {
            encoding().encodeAndFlush(outbox);
        } else {
            sendAsMessages(outbox);
        }
    }

    private void sendAsMessages(Outbox outbox) {
        int room = Wire.MAX_CHUNK;
        int piece = largestPiece(outbox.size());
        for (int messages = 1; ; messages++) {
            Outbox.Parcel parcel = outbox.takeParcel();
            long size = parcel != null ? parcel.size() : outbox.bytesAhead(Math.min(room, piece));
            Object message;
            if (parcel instanceof NettyParcel.Ready ready) {
                ready.endClaim();
                message = Views.unshared(ready.message());
            } else if (parcel instanceof Outbox.Frame whole) {
                message = ctx.alloc().ioBuffer((int) size).writeBytes(whole.bytes());
            } else {
                ByteBuf buffer = allocate((int) size);
                outbox.takeBytes((int) size, buffer, ByteBuf::writeBytes);
                message = buffer;
            }
            room = (int) Math.max(0, room - size);
            boolean last = room == 0
                    || messages == MOST_MESSAGES
                    || outbox.isEmpty()
                    || outbox.firstParcel() instanceof Unencoded;
            send(message, size, last);
            if (last) {
                return;
            }
        }
    }

    void send(ByteBuffer data) {
        // The JDK keeps a buffer's arena open while it sends. Native code does not, so it gets a copy.
        if (data.isDirect() && outlet instanceof Outlet.Nio && isFirst() && mayOffer()) {
            int start = data.position();
            queue(data.position(start + (int) offer(data, data.remaining())));
        } else if (mayStage()) {
            kit.staging.clear(ctx).put(data);
            sendStaged();
        } else {
            queue(data);
        }
    }

    private boolean mayStage() {
        return isFirst() && mayOffer() && kit.staging.isOpen();
    }

    /** Whether {@link #offerStaged} could send a batch, were that taken out of the way. */
    boolean mayStageBatch() {
        return !blocks && isChannelsQueueEmpty() && kit.staging.isOpen();
    }

    private void sendStaged() {
        ByteBuffer staged = kit.staging.view().flip();
        used = true;
        if (!offerStaging(staged)) {
            queue(staged);
        }
    }

    /** Returns whether nothing remains. It then leaves {@code staged} alone, which a failure's listeners may have used. */
    private boolean offerStaging(ByteBuffer staged) {
        int size = staged.limit();
        int taken = (int) offer(kit.staging, size);
        if (taken < size) {
            staged.position(taken);
        }
        return taken == size;
    }

    /** Gives the channel a copy of what remains. */
    private void queue(ByteBuffer data) {
        used = true;
        // Counted here, since after the last write a listener may have used the staging again.
        int left = data.remaining();
        int piece = largestPiece(left);
        while (left > 0) {
            int size = Math.min(left, piece);
            left -= size;
            data.limit(data.position() + size);
            write(ctx.alloc().ioBuffer(size).writeBytes(data), size, size, left == 0);
        }
    }

    /** TLS tells of no progress within a message, and a slow peer must not seem to have stalled. */
    private int largestPiece(long waiting) {
        SslHandler tls = waiting > ChannelTls.RECORD ? pipeline.get(SslHandler.class) : null;
        return tls != null ? ChannelTls.recordOf(tls) : Wire.MAX_CHUNK;
    }

    /** A foreign handler on the way might keep the buffer, or expect it to be its own. */
    ByteBuf allocate(int size) {
        return isFirst() || !shared
                ? kit.lendForWrite(ctx.alloc(), size)
                : ctx.alloc().ioBuffer(size);
    }

    /** Whether no handler stands between this wire and the socket. */
    @SuppressWarnings("ReferenceEquality")
    boolean isFirst() {
        return alone || pipeline.firstContext() == ctx;
    }

    void send(Object message, long size, boolean flush) {
        used = true;
        long left = flush && isFirst() ? size - offer(message, size) : size;
        if (left == 0 && size > 0) {
            ReferenceCountUtil.release(message);
        } else {
            write(message, left, message instanceof FileRegion ? 0 : size, flush);
        }
    }

    private void write(Object message, long size, long inMemory, boolean flush) {
        Sending sending = new Sending(this, ctx);
        sending.count(size, inMemory);
        if (isFirst()) {
            noteQueued(message, sending);
        }
        if (message instanceof ByteBuf bytes) {
            // Only now, since what the socket has taken stays in memory with the rest.
            bytes.skipBytes((int) (inMemory - size));
        }
        if (flush) {
            ctx.writeAndFlush(message, sending);
        } else {
            ctx.write(message, sending);
        }
        sending.watch();
    }

    /** {@code message} is counted, and is about to enter the channel's queue. A socket copies what is on the heap. */
    void noteQueued(Object message, ChannelPromise written) {
        ByteBuf bytes = Footprints.contentOf(message);
        if (bytes != null && SharedOutput.matters(bytes) && (bytes.isDirect() || message instanceof ByteBufHolder)) {
            claims = claims != null ? claims : new Claims(kit.scheduler);
            claims.addUntil(written, bytes);
        }
    }

    /** The transport no longer counts what is in the channel's queue. */
    void endClaims() {
        if (claims != null) {
            claims.endAll();
        }
    }

    /** From the head of the pipeline: returns what the socket did not take at once, or null, having released it all. */
    @Nullable
    ByteBuf offer(ByteBuf bytes) {
        int size = bytes.readableBytes();
        long taken = offer(bytes, size);
        if (taken < size || size == 0) {
            return bytes.skipBytes((int) taken);
        }
        bytes.release();
        return null;
    }

    /** From the head of the pipeline: as {@link #offer(ByteBuf)}, for what {@code filler} puts into the staging. */
    @Nullable
    ByteBuf offerStaged(Consumer<ByteBuffer> filler) {
        filler.accept(kit.staging.clear(ctx));
        ByteBuffer staged = kit.staging.view().flip();
        return offerStaging(staged)
                ? null
                : ctx.alloc().ioBuffer(staged.remaining()).writeBytes(staged);
    }

    /** Returns how much of {@code message} the socket took at once, or dropped in failing. */
    private long offer(Object message, long size) {
        try {
            if (size == 0 || outlet == null || !mayOffer()) {
                return 0;
            }
            if (blocks) {
                UringBlocking.limitSends(ctx.channel());
            }
            return outlet.write(message);
        } catch (IOException failure) {
            fail(failure);
            return size;
        }
    }

    /** A socket that blocks is the last resort, when no other poll may come. */
    private boolean mayOffer() {
        return outlet != null
                && isQueueEmpty()
                && (!blocks || kit.scheduler.resources().isExiting());
    }

    private boolean isQueueEmpty() {
        return !hasBatch() && isChannelsQueueEmpty();
    }

    /** This counts writes that are unflushed, or on their way from another thread. A shut output has no queue. */
    private boolean isChannelsQueueEmpty() {
        ChannelOutboundBuffer buffer = socket.outboundBuffer();
        return buffer != null && buffer.totalPendingWriteBytes() == 0;
    }

    void fail(Throwable cause) {
        failed = true;
        events.sendFailed(SocketFailures.normalise(cause));
    }

    /** The stream has a hole. That is no failure of the connection's own, so it is reported too. */
    IOException failInCopying(Throwable cause) {
        IOException loss = SocketFailures.asIo(cause);
        boolean isFirstFailure = !failed;
        fail(loss);
        if (isFirstFailure) {
            kit.scheduler.report("Could not send on " + events, cause);
        }
        return loss;
    }

    /** Made at the first call, since a plain connection has no need of it. */
    Encoding encoding() {
        encoding = encoding != null ? encoding : new Encoding(this, ctx, kit);
        return encoding;
    }

    boolean needsFlush() {
        return encoding != null && encoding.needsFlush();
    }

    void flush() {
        if (encoding != null) {
            encoding.flush();
        }
    }

    private boolean hasBatch() {
        return encoding != null && encoding.hasBatch();
    }

    /** Only a plain socket is sure to make nothing of the boundaries between writes. */
    boolean isPlainSocket() {
        return outlet != null;
    }

    /** Whether a flush would find nothing to do. */
    boolean isIdleSocket() {
        return isPlainSocket() && isQueueEmpty();
    }

    Sending newSending() {
        used = true;
        return new Sending(this, ctx);
    }

    /** A {@link Sending} has begun, moved on or ended. */
    void count(long bytes, long inMemory) {
        inFlight += bytes;
        footprint += inMemory;
    }
}
