package io.asyncio.netty.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The short pieces that encoders have written since the last flush, joined into one buffer. In the channel's own queue
 * each would cost an entry, a direct copy and a place in the system call. Their promises wait for that one write.
 */
final class Batch {
    private static final int LONGEST_PIECE = 2048;
    private static final int LONGEST = 16 * 1024;

    private final Channel channel;
    private final List<ChannelPromise> promises = new ArrayList<>(1);

    /** The first piece as it came, until there is a second. */
    private ByteBuf bytes;

    private boolean joined;

    Batch(Channel channel, ByteBuf first, ChannelPromise promise) {
        this.channel = channel;
        bytes = first;
        watch(promise);
    }

    static boolean suits(ByteBuf piece) {
        return piece.readableBytes() <= LONGEST_PIECE;
    }

    int size() {
        return bytes.readableBytes();
    }

    boolean isFull() {
        return size() >= LONGEST;
    }

    /** {@code likelySize} is a guess at the whole. */
    void add(ByteBuf piece, ChannelPromise promise, int likelySize) {
        try {
            if (!joined) {
                bytes = copyOf(bytes, channel.alloc(), likelySize);
                joined = true;
            }
            bytes.writeBytes(piece, piece.readerIndex(), piece.readableBytes());
            watch(promise);
        } finally {
            piece.release();
        }
    }

    private void watch(ChannelPromise promise) {
        if (!promise.isVoid()) {
            promises.add(promise);
        }
    }

    /** On the heap, where short copies are cheap. */
    private static ByteBuf copyOf(ByteBuf first, ByteBufAllocator allocator, int likelySize) {
        ByteBuf own = allocator.heapBuffer(Math.max(likelySize, 2 * first.readableBytes()));
        own.writeBytes(first, first.readerIndex(), first.readableBytes());
        first.release();
        return own;
    }

    /** Gives it to the channel's queue, or first to the socket if there is a {@code flusher}. */
    void send(@Nullable Sender flusher) {
        int size = size();
        if (flusher != null && size > 0 && flusher.offer(bytes, size) == size && !flusher.hasFailed()) {
            bytes.release();
            settle(null);
        } else {
            // Its pieces have passed every handler, and must not meet one that was added since.
            channel.unsafe().write(bytes, channel.newPromise().addListener(written -> settle(written.cause())));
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
