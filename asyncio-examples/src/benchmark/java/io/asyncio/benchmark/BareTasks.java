package io.asyncio.benchmark;

import io.asyncio.examples.cli.NettyHost;
import io.asyncio.internal.jvm.Mounting;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;

/**
 * The floor of an echo by streams: a bare Netty handler with a mounted thread for each connection. It keeps asyncio's
 * order, in which a poll's reads all come before the first task runs, and makes only the copies that the interface
 * demands. It has no cancellation, flow control or accounting. Arguments: read|read-into IO.
 */
final class BareTasks extends ChannelInboundHandlerAdapter {
    private static final int CHUNK = 128 * 1024;
    private static final ArrayDeque<BareTasks> WOKEN = new ArrayDeque<>();
    private static final ByteBuffer STAGING = ByteBuffer.allocateDirect(CHUNK);
    private static final ByteBuf SHARED_INPUT = Unpooled.directBuffer(CHUNK, CHUNK);

    private final boolean intoOwnArray;
    private final byte[] block = new byte[2048];
    private final ArrayDeque<ByteBuffer> input = new ArrayDeque<>();
    private final ByteBuffer blockView = ByteBuffer.wrap(block);
    private ChannelHandlerContext ctx;
    private ChannelFuture lastQueued;
    private Runnable resume;

    private BareTasks(boolean intoOwnArray) {
        this.intoOwnArray = intoOwnArray;
    }

    public static void main(String[] args) throws Exception {
        boolean intoOwnArray = args[0].equals("read-into");
        Listeners.serve(
                NettyHost.start(Listeners.backEnd(args[1]), 1), channel -> List.of(new BareTasks(intoOwnArray)));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        // io_uring has the reads of a whole poll under way at once.
        ByteBuf memory = SHARED_INPUT;
        if (!(ctx.channel() instanceof AbstractNioChannel)) {
            ByteBuf own = ctx.alloc().directBuffer(block.length, block.length);
            ctx.channel().closeFuture().addListener(unused -> own.release());
            memory = own;
        }
        ctx.channel().config().setRecvByteBufAllocator(new OneBuffer(Unpooled.unreleasableBuffer(memory)));
        Mounting.newThread(continuation -> resume = continuation, this::echo).start();
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        ByteBuf read = (ByteBuf) message;
        int size = read.readableBytes();
        boolean waits = input.isEmpty();
        ByteBuffer kept = intoOwnArray && waits && size <= block.length ? blockView.clear() : ByteBuffer.allocate(size);
        input.add(kept.put(read.internalNioBuffer(0, size)).flip());
        if (waits) {
            wake();
        }
    }

    private void wake() {
        if (WOKEN.isEmpty()) {
            ctx.executor().execute(BareTasks::runWoken);
        }
        WOKEN.add(this);
    }

    private static void runWoken() {
        for (BareTasks task; (task = WOKEN.poll()) != null; ) {
            task.resume.run();
        }
    }

    @SuppressWarnings({"ThreadPriorityCheck", "ByteBufferBackingArray"}) // A yield unmounts. The arrays are our own.
    private void echo() {
        byte[] own = new byte[intoOwnArray ? CHUNK : 0];
        while (ctx.channel().isOpen()) {
            ByteBuffer next = input.poll();
            if (next == null) {
                Thread.yield();
            } else if (intoOwnArray) {
                System.arraycopy(next.array(), 0, own, 0, next.limit());
                write(own, next.limit());
            } else {
                write(next.array(), next.limit());
            }
        }
    }

    private void write(byte[] data, int size) {
        STAGING.clear().put(data, 0, size).flip();
        try {
            int sent = lastQueued != null && !lastQueued.isDone()
                    ? 0
                    : ctx.channel() instanceof AbstractNioChannel nio
                            ? ((SocketChannel) nio.unsafe().ch()).write(STAGING)
                            : ((Socket) ((UnixChannel) ctx.channel()).fd()).send(STAGING, 0, size);
            if (sent < size) {
                lastQueued = ctx.writeAndFlush(Unpooled.copiedBuffer(data, sent, size - sent));
            }
        } catch (IOException reset) {
            ctx.close();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        if (input.isEmpty()) {
            wake();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        if (!(cause instanceof IOException)) {
            ctx.fireExceptionCaught(cause);
        }
        ctx.close();
    }

    /** One read a poll, always into the same memory. */
    private static final class OneBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
        private final ByteBuf memory;

        OneBuffer(ByteBuf memory) {
            this.memory = memory;
        }

        @Override
        @SuppressWarnings("deprecation") // Handle is how Netty talks to an allocator.
        public Handle newHandle() {
            maxMessagesPerRead(1);
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator unused) {
                    return memory.clear();
                }

                @Override
                public int guess() {
                    return memory.capacity();
                }
            };
        }
    }
}
