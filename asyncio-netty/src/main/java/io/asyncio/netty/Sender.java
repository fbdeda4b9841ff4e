package io.asyncio.netty;

import io.asyncio.internal.transport.Outbox;
import io.asyncio.internal.transport.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelProgressivePromise;
import io.netty.channel.DefaultChannelProgressivePromise;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.PromiseNotifier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a channel, and counts the bytes that the kernel has not taken. Netty's own count will not do: it adds an
 * overhead for each message, and does not fall during a partial write.
 */
final class Sender {
    /** Told what becomes of the bytes. */
    interface Observer {
        void sent();

        void sendFailed(Throwable cause);
    }

    /** Stands in for a message that has gone down the pipeline already, and now needs a flush. */
    record Unflushed(ChannelFuture written) {}

    /** Each message in Netty's queue costs far more than a few bytes do in ours. */
    private static final int MOST_MESSAGES = 1024;

    private final ChannelHandlerContext ctx;
    private final SpareBuffer spare;
    private final Observer observer;
    private long inFlight;
    private boolean used;

    Sender(ChannelHandlerContext ctx, SpareBuffer spare, Observer observer) {
        this.spare = spare;
        this.ctx = ctx;
        this.observer = observer;
    }

    long inFlight() {
        return inFlight;
    }

    /** Whether anything was ever sent. */
    boolean wasUsed() {
        return used;
    }

    void send(Outbox outbox) {
        int room = Wire.MAX_CHUNK;
        int piece = largestPiece();
        for (int messages = 1; ; messages++) {
            Outbox.Parcel parcel = outbox.takeParcel();
            long size = parcel != null ? parcel.size() : outbox.bytesAhead(Math.min(room, piece));
            Object message;
            if (parcel instanceof NettyParcel ready) {
                message = ready.message();
            } else if (parcel instanceof Outbox.Message whole) {
                message = ctx.alloc().ioBuffer((int) size).writeBytes(whole.bytes());
            } else {
                ByteBuf buffer = allocate((int) size);
                outbox.takeBytes((int) size, buffer, ByteBuf::writeBytes);
                message = buffer;
            }
            room = (int) Math.max(0, room - size);
            boolean last = room == 0 || messages == MOST_MESSAGES || outbox.isEmpty();
            send(message, size, last);
            if (last) {
                return;
            }
        }
    }

    void send(byte[] data, int offset, int length) {
        int piece = largestPiece();
        for (int left = length; left > 0; left -= piece) {
            int size = Math.min(left, piece);
            send(ctx.alloc().ioBuffer(size).writeBytes(data, offset + length - left, size), size, size == left);
        }
    }

    /** TLS tells of no progress within a message, and a slow peer must not seem to have stalled. */
    private int largestPiece() {
        return !isFirst() && ctx.pipeline().get(SslHandler.class) != null ? ChannelTls.RECORD : Wire.MAX_CHUNK;
    }

    /** A handler on the way might keep the buffer, or expect it to be its own. */
    ByteBuf allocate(int size) {
        return isFirst() ? spare.lend(ctx.alloc(), size) : ctx.alloc().ioBuffer(size);
    }

    private boolean isFirst() {
        return ctx.pipeline().firstContext() == ctx;
    }

    void send(Object message, long size, boolean flush) {
        used = true;
        inFlight += size;
        Sending sending = new Sending(size);
        if (message instanceof Unflushed unflushed) {
            unflushed.written.addListener(new PromiseNotifier<>(sending));
            if (flush) {
                ctx.flush();
            }
        } else if (flush) {
            ctx.writeAndFlush(message, sending);
        } else {
            ctx.write(message, sending);
        }
        if (sending.isDone()) {
            sending.settle();
        } else {
            sending.watched = true;
        }
    }

    /** Overrides the promise's outcomes in place of a listener, which would cost every write a lock. */
    private final class Sending extends DefaultChannelProgressivePromise {
        private final long size;
        private long unsent;
        boolean watched;

        Sending(long size) {
            super(ctx.channel(), ctx.executor());
            this.size = size;
            this.unsent = size;
        }

        @Override
        public boolean tryProgress(long progress, long total) {
            // Another total means that an encoder changed the message. The last byte waits for the promise.
            if (total == size && progress < total) {
                inFlight -= unsent - (total - progress);
                unsent = total - progress;
                if (watched) {
                    observer.sent();
                }
            }
            return true;
        }

        @Override
        public boolean trySuccess(@Nullable Void result) {
            return settleIf(super.trySuccess(null));
        }

        @Override
        public boolean tryFailure(Throwable cause) {
            return settleIf(super.tryFailure(cause));
        }

        @Override
        public boolean cancel(boolean interrupt) {
            return settleIf(super.cancel(interrupt));
        }

        @Override
        public ChannelProgressivePromise setSuccess(@Nullable Void result) {
            super.setSuccess(null);
            settleIf(true);
            return this;
        }

        @Override
        public ChannelProgressivePromise setFailure(Throwable cause) {
            super.setFailure(cause);
            settleIf(true);
            return this;
        }

        private boolean settleIf(boolean completed) {
            // A host's handler may complete a write on a thread of its own.
            if (completed && !ctx.executor().inEventLoop()) {
                ctx.executor().execute(this::settle);
            } else if (completed && watched) {
                settle();
            }
            return completed;
        }

        void settle() {
            // The failure first: until then the transport must not find everything flushed.
            if (!isSuccess()) {
                observer.sendFailed(SocketFailures.normalise(cause()));
            }
            inFlight -= unsent;
            unsent = 0;
            if (watched) {
                observer.sent();
            }
        }
    }
}
