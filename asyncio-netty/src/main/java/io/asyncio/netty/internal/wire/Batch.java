package io.asyncio.netty.internal.wire;

import io.asyncio.internal.backend.Wire;
import io.asyncio.netty.internal.buffer.Views;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The short pieces that encoders have written since the last flush, joined into one buffer. In the channel's own queue
 * each would cost an entry, a direct copy and a place in the system call. Their promises wait for that one write.
 */
final class Batch {
    private static final int LONGEST_PIECE = 2048;
    private static final int FULL = 16 * 1024;
    static final int CAPACITY = FULL + LONGEST_PIECE;
    private static final byte[] NO_BYTES = {};

    private final Channel channel;
    private final Sender sender;
    private final WireKit kit;
    private final List<ChannelPromise> promises = new ArrayList<>(1);

    /** The first piece as it came, until there is a second. Never one on the heap, whose array its sender may refill. */
    private @Nullable ByteBuf only;

    /** A plain array, into which short copies are cheapest. The loop's own, if no other batch has that. */
    private byte[] joined = NO_BYTES;

    private int size;

    Batch(Channel channel, Sender sender, WireKit kit) {
        this.channel = channel;
        this.sender = sender;
        this.kit = kit;
    }

    static boolean suits(ByteBuf piece) {
        return piece.readableBytes() <= LONGEST_PIECE;
    }

    /** Whether {@link #sendWith} takes it. A direct piece needs no copy, so the channel's queue serves it as well. */
    static boolean mayEndWith(ByteBuf piece) {
        return piece.hasArray() && piece.readableBytes() <= Wire.MAX_CHUNK - FULL;
    }

    int size() {
        return size;
    }

    boolean isFull() {
        return size >= FULL;
    }

    /** {@code likelySize} is a guess at the whole. */
    void add(ByteBuf piece, int likelySize) {
        if (only == null && size == 0 && piece.isDirect()) {
            only = piece;
            size = piece.readableBytes();
            return;
        }
        try {
            int length = piece.readableBytes();
            if (size + length > joined.length) {
                byte[] lent = joined.length == 0 ? kit.lendToBatch() : null;
                joined = lent != null ? lent : Arrays.copyOf(joined, Math.max(likelySize, 2 * (size + length)));
            }
            if (only != null) {
                copy(only, 0);
                only.release();
                only = null;
            }
            copy(piece, size);
            size += length;
        } finally {
            piece.release();
        }
    }

    private void copy(ByteBuf piece, int offset) {
        if (piece.isDirect()) {
            Views.of(piece).get(joined, offset, piece.readableBytes());
        } else {
            piece.getBytes(piece.readerIndex(), joined, offset, piece.readableBytes());
        }
    }

    void watch(ChannelPromise promise) {
        if (!promise.isVoid()) {
            promises.add(promise);
        }
    }

    /** Gives it to the channel's queue, or if {@code flushing} first to the socket. */
    void send(boolean flushing) {
        if (only != null) {
            queue(flushing ? sender.offer(only) : only);
        } else {
            sendCopy(Unpooled.EMPTY_BUFFER, flushing && size > 0 && sender.mayStageBatch());
        }
    }

    /** If the sender {@linkplain Sender#mayStageBatch may}: gives it to the socket with a long piece behind it. */
    void sendWith(ByteBuf last) {
        sendCopy(last, true);
    }

    private void sendCopy(ByteBuf last, boolean atOnce) {
        ByteBuf rest;
        try {
            rest = atOnce
                    ? sender.offerStaged(staging -> copyTo(staging, last))
                    : channel.alloc().ioBuffer(size).writeBytes(joined, 0, size);
        } catch (RuntimeException | OutOfMemoryError failure) {
            // None of these pieces may have had a promise.
            settle(sender.failInCopying(failure));
            return;
        } finally {
            kit.takeBackFromBatch(joined);
            ReferenceCountUtil.safeRelease(last);
            if (only != null) {
                only.release();
            }
        }
        queue(rest);
    }

    private void copyTo(ByteBuffer staging, ByteBuf last) {
        if (only != null) {
            staging.put(Views.of(only));
        } else {
            staging.put(joined, 0, size);
        }
        if (last.isReadable()) {
            staging.put(last.array(), last.arrayOffset() + last.readerIndex(), last.readableBytes());
        }
    }

    private void queue(@Nullable ByteBuf rest) {
        if (rest == null) {
            settle(sender.hasFailed() ? new ClosedChannelException() : null);
        } else {
            ChannelPromise whole = promises.size() == 1
                    ? promises.get(0)
                    : channel.newPromise().addListener(written -> settle(written.cause()));
            // Its pieces have passed every handler, and must not meet one that was added since.
            channel.unsafe().write(rest, whole);
        }
    }

    private void settle(@Nullable Throwable failure) {
        for (ChannelPromise promise : promises) {
            if (failure == null) {
                promise.trySuccess();
            } else {
                promise.tryFailure(failure);
            }
        }
    }
}
