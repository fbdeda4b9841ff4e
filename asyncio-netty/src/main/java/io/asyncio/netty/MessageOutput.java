package io.asyncio.netty;

import io.asyncio.Asyncio;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.sync.AsyncEvent;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a {@link MessageStream}. A message goes through the encoders at once, since only then is its size
 * known, and since the sender may change the pipeline next. The transport gets a stand-in of that size, and so does the
 * flushing, the counting and the waiting before a close.
 */
final class MessageOutput {
    private static final long BYTES_PER_TURN = 1 << 20;

    /** What a message counts for when a handler keeps it back, unseen, until the flush. */
    private static final long LEAST_SIZE = 96;

    private final Scheduler scheduler;
    private final StreamTransport transport;
    private final ChannelHandlerContext ctx;
    private final AsyncEvent writable = new AsyncEvent();
    private @Nullable Throwable failure;
    private boolean lost;
    private boolean paused;
    private long sentSinceTurn;

    MessageOutput(Scheduler scheduler, StreamTransport transport, ChannelHandlerContext ctx) {
        this.scheduler = scheduler;
        this.transport = transport;
        this.ctx = ctx;
    }

    void send(Object message) throws IOException {
        if (transport.isClosing()) {
            ReferenceCountUtil.release(message);
            awaitReason();
            throw lossFailure();
        }
        scheduler.onLoop(() -> write(message));
        while (paused && !lost) {
            writable.await();
        }
        awaitReason();
        if (paused || failure != null) {
            throw lossFailure();
        }
        if (sentSinceTurn >= BYTES_PER_TURN) {
            sentSinceTurn = 0;
            Asyncio.sleep(Duration.ZERO);
        }
    }

    private void write(Object message) {
        try {
            transport.checkWritable();
        } catch (IllegalStateException misuse) {
            ReferenceCountUtil.release(message);
            throw misuse;
        }
        long estimate =
                ctx.channel().config().getMessageSizeEstimator().newHandle().size(message);
        long before = pendingBytes();
        ChannelFuture written = ctx.write(message);
        Throwable refusal = written.cause();
        if (refusal != null && !(SocketFailures.normalise(refusal) instanceof IOException)) {
            throw new IllegalArgumentException(
                    "The codecs of " + transport + " cannot encode this "
                            + message.getClass().getName() + ": " + refusal.getMessage(),
                    refusal);
        }
        long growth = pendingBytes() - before;
        long size = Math.max(growth > 0 ? growth : estimate, LEAST_SIZE);
        sentSinceTurn += size;
        transport.write(new NettyParcel(new Sender.Unflushed(written), size));
    }

    private long pendingBytes() {
        ChannelOutboundBuffer buffer = ctx.channel().unsafe().outboundBuffer();
        return buffer == null ? 0 : buffer.totalPendingWriteBytes();
    }

    /** A transport that has dropped its output tells why a little later. */
    private void awaitReason() {
        while (!lost && transport.isClosing() && transport.writeBufferSize() == 0) {
            writable.await();
        }
    }

    private IOException lossFailure() {
        return failure != null
                ? MessageStream.asIo(failure)
                : new StreamEndedException("Cannot send on " + transport + ": it is closed", transport);
    }

    void setPaused(boolean pause) {
        paused = pause;
        announce();
    }

    void lose(@Nullable Throwable cause) {
        lost = true;
        failure = cause;
        announce();
    }

    private void announce() {
        writable.set();
        writable.clear();
    }
}
