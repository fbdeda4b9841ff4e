package io.asyncio.netty.internal.repair;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the bug that {@link EpollRepair} describes from a channel on a host's loop. Where that repair is out of reach,
 * this stands at the front of the pipeline, and once the peer has half closed it writes to the socket itself, so that
 * Netty never has to wait for room. It loads on any Netty.
 */
public final class HostEpoll extends ChannelOutboundHandlerAdapter {
    private static final long SHORTEST_WAIT = TimeUnit.MICROSECONDS.toNanos(50);
    private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int WRITES_PER_TURN = 16;

    private record Write(Object message, ChannelPromise promise) {}

    private final ArrayDeque<Write> queue = new ArrayDeque<>();
    private int flushed;
    private int hostSpinCount;
    private long wait = SHORTEST_WAIT;
    private boolean pumping;
    private boolean leaving;

    private HostEpoll() {}

    /** On its loop. Returns the handler that it added, if it needed one. Does nothing to another kind of channel. */
    public static @Nullable HostEpoll repair(Channel registered) {
        if (!NettyVersion.HAS_IO_HANDLERS
                || !(registered instanceof DuplexChannel)
                || !registered.getClass().getName().startsWith("io.netty.channel.epoll.")
                || EpollRepair.repair(registered)) {
            return null;
        }
        HostEpoll writer = registered.pipeline().get(HostEpoll.class);
        if (writer == null) {
            writer = new HostEpoll();
            registered.pipeline().addFirst(writer);
        }
        writer.leaving = false;
        return writer;
    }

    public boolean isIdle() {
        return queue.isEmpty();
    }

    /** Leaves the pipeline once it has nothing more to write. */
    public void leave(ChannelPipeline pipeline) {
        leaving = true;
        if (isIdle() && pipeline.context(this) != null) {
            pipeline.remove(this);
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        // When it runs out of spins, Netty gives up waiting for room, and could not begin again.
        hostSpinCount = ctx.channel().config().getWriteSpinCount();
        ctx.channel().config().setWriteSpinCount(Integer.MAX_VALUE);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        ctx.channel().config().setWriteSpinCount(hostSpinCount);
        failAll(new ClosedChannelException());
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        queue.addLast(new Write(message, promise));
    }

    @Override
    public void flush(ChannelHandlerContext ctx) {
        flushed = queue.size();
        if (!pumping) {
            pump(ctx);
        }
    }

    private void pump(ChannelHandlerContext ctx) {
        pumping = true;
        try {
            for (int writes = 0; flushed > 0; writes++) {
                if (!((DuplexChannel) ctx.channel()).isInputShutdown()
                        || !ctx.channel().isActive()
                        || !(queue.getFirst().message instanceof ByteBuf bytes)) {
                    passOn(ctx);
                } else if (writes >= WRITES_PER_TURN || !writeSome(ctx, bytes)) {
                    wait = writes > 0 ? SHORTEST_WAIT : Math.min(2 * wait, LONGEST_WAIT);
                    ctx.executor().schedule(() -> pump(ctx), wait, TimeUnit.NANOSECONDS);
                    return;
                }
            }
        } catch (IOException failure) {
            failAll(failure);
        }
        pumping = false;
        if (leaving) {
            leave(ctx.pipeline());
        }
    }

    private void passOn(ChannelHandlerContext ctx) {
        Write next = take();
        ctx.write(next.message, next.promise);
        if (flushed == 0 || ((DuplexChannel) ctx.channel()).isInputShutdown()) {
            ctx.flush();
        }
    }

    /** Returns false if it must wait: for room, or for what Netty was given earlier. */
    private boolean writeSome(ChannelHandlerContext ctx, ByteBuf bytes) throws IOException {
        ChannelOutboundBuffer earlier = ctx.channel().unsafe().outboundBuffer();
        if (earlier != null && !earlier.isEmpty()) {
            return false;
        }
        if (bytes.isReadable()) {
            // Several pieces to a send buffer, or a small one would hold a single segment, whose acknowledgement is
            // delayed.
            int piece = Math.min(bytes.readableBytes(), ctx.channel().config().getOption(ChannelOption.SO_SNDBUF) / 8);
            ByteBuf direct = bytes.isDirect() && bytes.nioBufferCount() == 1
                    ? bytes.retainedSlice(bytes.readerIndex(), piece)
                    : ctx.alloc().directBuffer(piece).writeBytes(bytes, bytes.readerIndex(), piece);
            int count;
            try {
                ByteBuffer view = direct.nioBuffer();
                count = ((UnixChannel) ctx.channel()).fd().write(view, view.position(), view.limit());
            } finally {
                direct.release();
            }
            if (count == 0) {
                return false;
            }
            bytes.skipBytes(count);
        }
        if (!bytes.isReadable()) {
            bytes.release();
            take().promise.trySuccess();
        }
        return true;
    }

    private Write take() {
        flushed--;
        return queue.removeFirst();
    }

    private void failAll(Throwable cause) {
        flushed = 0;
        for (Write next; (next = queue.poll()) != null; ) {
            ReferenceCountUtil.release(next.message);
            next.promise.tryFailure(cause);
        }
    }
}
