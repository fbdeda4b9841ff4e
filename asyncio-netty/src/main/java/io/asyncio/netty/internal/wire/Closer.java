package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.netty.internal.buffer.CodecMemory;
import io.asyncio.netty.internal.kernel.CloseMode;
import io.asyncio.netty.internal.repair.UringHalfClose;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which a stream channel ends. It stands at the head of the pipeline, where it alone drops input, sends
 * the end or the cut, and keeps the time. A wire that has the pipeline to itself adds it only when there is need.
 *
 * <p>While it is open it does what can be done only below the codecs: it sees the bytes as they come in, tells of the end
 * of the input before the decoders hear of it, and makes a pause hold. An aggregator in the middle of a message asks for
 * another read even with reading off, and under a flood it is always in the middle of one.
 */
final class Closer extends ChannelDuplexHandler implements Resources.Resource {
    private enum State {
        OPEN,
        /** The ordinary close is on its way here, and codecs and TLS write as it passes. */
        LAST_WORDS,
        /** Those words are on their way to the kernel. */
        FLUSHING,
        /** The end is sent, and input is dropped until the peer ends too. */
        LINGERING,
        CLOSED
    }

    private static final Duration TICK = Duration.ofSeconds(1);

    /** At the end of a run: long enough for a poll or two to find input that is already here. */
    private static final Duration GLANCE = Duration.ofMillis(10);

    private static final Duration HURRIED_QUIET = Duration.ofSeconds(1);
    private static final Duration HURRIED_LIMIT = Duration.ofSeconds(3);

    private final ChannelWire wire;
    private final Sender sender;
    private final CloseMode closeMode;
    private final Encoding encoding;
    private final Receiver receiver;
    private final Scheduler scheduler;
    private final Channel channel;
    private final @Nullable Http2Stream http2;

    @SuppressWarnings("NullAway.Init") // Set by handlerAdded, the first call.
    private ChannelHandlerContext ctx;

    private State state = State.OPEN;
    private @Nullable ChannelFuture lastWrite;
    private @Nullable Timer timer;
    private long deadline;
    private long lastInput;
    private boolean peerIsSending;
    private boolean peerHasEnded;
    private boolean hurried;
    private boolean shedsInput;

    /** What it counts for in the budget while it closes. */
    private long kept;

    Closer(ChannelWire wire, Scheduler scheduler, Channel channel, @Nullable Http2Stream http2) {
        this.wire = wire;
        this.sender = wire.sender();
        this.closeMode = wire.closeMode();
        this.encoding = sender.encoding();
        this.receiver = wire.receiver();
        this.scheduler = scheduler;
        this.channel = channel;
        this.http2 = http2;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext unused) {
        encoding.sendBatch(false);
    }

    // What the wire calls

    boolean isOpen() {
        return state == State.OPEN;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isAtHead() {
        return ctx.pipeline().firstContext() == ctx;
    }

    /** An ordinary close is about to begin. {@code patience} is how long its last words may stand still. */
    void awaitLastWords(Duration patience, boolean sending, boolean ended) {
        if (state != State.OPEN) {
            return;
        }
        encoding.sendBatch(false);
        state = State.LAST_WORDS;
        closeMode.leave();
        peerIsSending = sending;
        peerHasEnded = ended;
        deadline = Clock.plus(scheduler.now(), patience);
        watchForStall(patience);
        scheduler.resources().add(this);
        keep(MemoryBudget.costOfClient(wire.hasTls()));
        // Not at once, since a decoder may be in the middle of a read.
        scheduler.soon(this::shedMemory);
        channel.closeFuture().addListener(closed -> {
            state = State.CLOSED;
            MemoryBudget.dismiss(kept);
            scheduler.cancel(timer);
            scheduler.resources().remove(this);
        });
        receiver.setReading(true);
    }

    /**
     * Lets go of the transport and of the decoders' buffers. An early channelInactive would free those too, but handlers
     * that then find the channel active write to it, close it, or keep their queues.
     */
    private void shedMemory() {
        if (state != State.CLOSED) {
            wire.forgetTransport();
            keep(CodecMemory.drop(channel.pipeline()));
        }
    }

    /** The close comes only after this poll, whose later input would make a false whole of what is left of a message. */
    void shedInput() {
        shedsInput = true;
        CodecMemory.dropMessages(channel.pipeline());
    }

    private void keep(long bytes) {
        kept += bytes;
        MemoryBudget.keep(bytes);
    }

    /** Closes with no last words. It is a cut if that is wanted, or if anything stays unsent. */
    void closeNow(boolean cut) {
        if (state == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        encoding.sendBatch(false);
        closeMode.leave();
        if (channel instanceof DuplexChannel) {
            ctx.flush();
        } else if (cut && http2 != null) {
            http2.cancel(ctx);
        }
        closeMode.setReset(cut || sender.hasUnsent());
        if (sender.hasUnsent() && sender.sendsLater() && !scheduler.isClosed()) {
            // The last send has only been submitted.
            scheduler.resources().add(this);
            scheduler.after(Duration.ofMillis(1), () -> {
                closeMode.setReset(cut || sender.hasUnsent());
                ctx.close();
                scheduler.resources().remove(this);
            });
        } else {
            ctx.close();
        }
    }

    /** Ends the output, behind whatever any handler has written. */
    void sendEnd() {
        if (http2 != null) {
            ChannelFuture end = http2.sendEnd(ctx);
            lastWrite = end != null ? end : lastWrite;
            return;
        }
        encoding.sendBatch(false);
        ctx.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> {
            if (state == State.OPEN) {
                ((DuplexChannel) channel).shutdownOutput();
            }
        });
    }

    // Output

    @Override
    public void write(ChannelHandlerContext unused, Object message, ChannelPromise promise) {
        if (state == State.OPEN && encoding.gather(ctx, message, promise)) {
            return;
        }
        if (http2 != null && http2.isGone()) {
            ReferenceCountUtil.release(message);
            promise.tryFailure(http2.cut());
            return;
        }
        if (http2 != null) {
            http2.noteWrite(message);
        }
        if (state == State.LAST_WORDS) {
            // At once, or each handler would wait by a clock of its own. TLS gives a slow reader only 3 s.
            lastWrite = ctx.write(message);
            promise.trySuccess();
        } else if (http2 != null) {
            http2.write(ctx, message, promise);
        } else if (wire.sealsOwnRecords()
                && message instanceof ByteBuf record
                && record.isReadable()
                // Full records come in runs, which the queue sends in one call.
                && record.readableBytes() < ChannelTls.RECORD
                && sender.isIdleSocket()) {
            ByteBuf rest = sender.offer(record);
            if (rest == null) {
                promise.trySuccess();
            } else {
                ctx.write(rest, promise);
            }
        } else {
            if (!wire.hasTls()) {
                sender.watchForeign(promise);
            }
            ctx.write(message, promise);
        }
    }

    @Override
    public void flush(ChannelHandlerContext unused) {
        encoding.sendBatch(true);
        if (state == State.OPEN && wire.isSealingAPart()) {
            closeMode.leave();
            closeMode.setReset(true);
            state = State.CLOSED;
            ctx.close();
        } else if (!sender.isIdleSocket() || !isAtHead()) {
            ctx.flush();
        }
    }

    @Override
    public void close(ChannelHandlerContext unused, ChannelPromise promise) {
        channel.closeFuture().addListener(closed -> promise.trySuccess());
        if (state == State.OPEN) {
            // Not ours, but the host's or a codec's.
            closeNow(sender.hasQueued());
        } else if (state == State.LAST_WORDS) {
            flushLastWords();
        } else if (state == State.LINGERING
                && scheduler.now() > Clock.plus(deadline, GLANCE.minus(Wire.LINGER_LIMIT))) {
            // Later than an echo of our own close, so it is the host, which will not wait.
            closeNow(false);
        }
    }

    private void flushLastWords() {
        state = State.FLUSHING;
        if (http2 != null) {
            sendEnd();
        }
        ctx.flush();
        if (sender.hasUnsent()) {
            lastWrite = ctx.writeAndFlush(Unpooled.EMPTY_BUFFER);
        }
        (lastWrite != null ? lastWrite : ctx.newSucceededFuture()).addListener(done -> flushed(done.isSuccess()));
    }

    private void watchForStall(Duration patience) {
        long progress = wire.hiddenProgress();
        timer = scheduler.after(patience.compareTo(TICK) < 0 ? patience : TICK, () -> checkStall(patience, progress));
    }

    private void checkStall(Duration patience, long progressBefore) {
        // The kernel has room for a last word long before it says so.
        wire.retrySend();
        if (state.compareTo(State.LINGERING) >= 0) {
            return;
        }
        // Another handler's output may lie ahead of those words, and take a slow reader long.
        if (wire.hiddenProgress() != progressBefore) {
            deadline = Clock.plus(scheduler.now(), patience);
        }
        watchForStall(patience);
        if (scheduler.now() >= deadline) {
            closeNow(true);
        }
    }

    private void flushed(boolean whole) {
        if (state != State.FLUSHING) {
            return;
        }
        if (http2 != null) {
            http2.stopPeer(ctx);
        }
        if (whole && !peerHasEnded && channel instanceof DuplexChannel socket && !socket.isInputShutdown()) {
            linger(socket);
        } else {
            closeNow(!whole && !peerHasEnded);
        }
    }

    // Lingering

    private void linger(DuplexChannel socket) {
        state = State.LINGERING;
        lastInput = scheduler.now();
        deadline = Clock.plus(lastInput, Wire.LINGER_LIMIT);
        if (!socket.isOutputShutdown()) {
            socket.shutdownOutput();
        }
        lingerOn();
    }

    private void lingerOn() {
        scheduler.cancel(timer);
        if (state != State.LINGERING) {
            return;
        }
        long now = scheduler.now();
        deadline = hurried ? Math.min(deadline, Clock.plus(now, HURRIED_LIMIT)) : deadline;
        Duration quiet = !hurried ? Wire.LINGER_QUIET : peerIsSending ? HURRIED_QUIET : GLANCE;
        long left = Math.min(deadline, Clock.plus(lastInput, quiet)) - now;
        if (left > 0) {
            timer = scheduler.after(Duration.ofNanos(left), this::lingerOn);
        } else {
            closeNow(false);
        }
    }

    /** The run is ending, and a program should exit promptly. */
    @Override
    public void close() {
        hurried = true;
        if (state == State.LINGERING) {
            lingerOn();
        }
    }

    @Override
    public void terminate(String reason) {
        // With no reset: the kernel has all that the transport sent, and is to deliver it.
        state = State.CLOSED;
        ctx.close();
    }

    // Input

    @Override
    public void read(ChannelHandlerContext unused) {
        if (!receiver.isReading()) {
            // A traffic shaper turns it on again when a pause of its own is over.
            channel.config().setAutoRead(false);
        } else if (channel.config().isAutoRead()) {
            ctx.read();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        if (state != State.OPEN || shedsInput) {
            peerIsSending = true;
            lastInput = scheduler.now();
            ReferenceCountUtil.release(message);
            return;
        }
        boolean last = http2 != null && http2.ends(message);
        receiver.decode(ctx, http2 != null ? http2.input.withOwnMemory(message) : message);
        if (last) {
            receiver.peerEnded();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (http2 != null) {
            http2.noteEvent(event);
        }
        if (!Receiver.isEndOfInput(event)) {
            ctx.fireUserEventTriggered(event);
            return;
        }
        UringHalfClose.watch(channel);
        if (state == State.OPEN) {
            receiver.beforeDecodersEnd();
            ctx.fireUserEventTriggered(event);
        } else if (state == State.LINGERING) {
            closeNow(false);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        if (encoding.claimsFailure(cause)) {
            return;
        }
        if (state == State.OPEN) {
            if (cause instanceof IOException) {
                receiver.takeInputHeldAhead();
            }
            ctx.fireExceptionCaught(cause);
            // A handler on the way may keep it and just close, which would pass for the program's own choice.
            if (cause instanceof IOException && !receiver.hasEnded()) {
                receiver.exceptionCaught(ctx, cause);
            }
        } else {
            closeNow(true);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        encoding.sendBatch(false);
        receiver.beforeDecodersEnd();
        ctx.fireChannelInactive();
    }
}
