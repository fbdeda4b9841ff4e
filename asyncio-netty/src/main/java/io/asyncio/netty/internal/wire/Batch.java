package io.asyncio.netty.internal.wire;

import io.asyncio.netty.internal.buffer.Views;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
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
    private static final int LONGEST = 16 * 1024;
    private static final byte[] NO_BYTES = {};

    private final Channel channel;
    private final List<ChannelPromise> promises = new ArrayList<>(1);

    /** The first piece as it came, until there is a second. Never one on the heap, whose array its sender may refill. */
    private @Nullable ByteBuf only;

    /** A plain array, into which short copies are cheapest. */
    private byte[] joined = NO_BYTES;

    private int size;

    Batch(Channel channel) {
        this.channel = channel;
    }

    static boolean suits(ByteBuf piece) {
        return piece.readableBytes() <= LONGEST_PIECE;
    }

    int size() {
        return size;
    }

    boolean isFull() {
        return size >= LONGEST;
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
                joined = Arrays.copyOf(joined, Math.max(likelySize, 2 * (size + length)));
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
        promises.add(promise);
    }

    /** Gives it to the channel's queue, or first to the socket if there is a {@code flusher}. */
    void send(@Nullable Sender flusher) {
        ByteBuf bytes = only != null ? only : Unpooled.wrappedBuffer(joined).writerIndex(size);
        ByteBuf rest = flusher != null ? flusher.offer(bytes) : bytes;
        if (rest == null) {
            settle(flusher != null && flusher.hasFailed() ? new ClosedChannelException() : null);
        } else {
            // Its pieces have passed every handler, and must not meet one that was added since.
            channel.unsafe().write(rest, channel.newPromise().addListener(written -> settle(written.cause())));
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
