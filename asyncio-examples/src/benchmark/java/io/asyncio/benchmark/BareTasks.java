package io.asyncio.benchmark;

import io.asyncio.examples.cli.NettyHost;
import io.asyncio.internal.jvm.Mounting;
import io.asyncio.netty.IoBackend;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.nio.AbstractNioChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;

/**
 * The floor of an echo by {@code read(n)} on NIO: a bare Netty handler with a mounted thread for each connection. It
 * keeps asyncio's order, in which a poll's reads all come before the first task runs. It copies each read into a new
 * array and out again, and has no cancellation, flow control or accounting.
 */
final class BareTasks extends ChannelInboundHandlerAdapter {
    private static final int CHUNK = 128 * 1024;
    private static final ByteBuf INPUT = Unpooled.unreleasableBuffer(Unpooled.directBuffer(CHUNK, CHUNK));
    private static final ByteBuffer OUTPUT = ByteBuffer.allocateDirect(CHUNK);
    private static final ArrayDeque<BareTasks> WOKEN = new ArrayDeque<>();

    private final ArrayDeque<byte[]> unread = new ArrayDeque<>();
    private ChannelHandlerContext ctx;
    private Runnable resume;

    private BareTasks() {}

    public static void main(String[] args) throws Exception {
        Listeners.serve(NettyHost.start(IoBackend.NIO, 1), channel -> List.of(new BareTasks()));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        ctx = added;
        ctx.channel().config().setRecvByteBufAllocator(new OneBuffer().maxMessagesPerRead(1));
        Mounting.newThread(continuation -> resume = continuation, this::echo).start();
    }

    @Override
    public void channelRead(ChannelHandlerContext unused, Object message) {
        byte[] data = new byte[INPUT.readableBytes()];
        INPUT.internalNioBuffer(0, data.length).get(data);
        wake();
        unread.add(data);
    }

    @Override
    public void channelInactive(ChannelHandlerContext unused) {
        wake();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
        ctx.close();
    }

    /** A task that has input is awake already. */
    private void wake() {
        if (unread.isEmpty()) {
            if (WOKEN.isEmpty()) {
                ctx.executor().execute(BareTasks::runWoken);
            }
            WOKEN.add(this);
        }
    }

    private static void runWoken() {
        for (BareTasks task; (task = WOKEN.poll()) != null; ) {
            task.resume.run();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A yield unmounts.
    private void echo() {
        SocketChannel socket =
                (SocketChannel) ((AbstractNioChannel) ctx.channel()).unsafe().ch();
        try {
            while (socket.isOpen()) {
                for (byte[] data; (data = unread.poll()) != null; ) {
                    // With no queue to fall back on, a send that is cut short must fail the run.
                    if (socket.write(OUTPUT.clear().put(data).flip()) < data.length) {
                        throw new IOException("The socket is full");
                    }
                }
                Thread.yield();
            }
        } catch (IOException resetOrFull) {
            ctx.close();
        }
    }

    private static final class OneBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
        @Override
        @SuppressWarnings("deprecation") // Handle is how Netty talks to an allocator.
        public Handle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator unused) {
                    return INPUT.clear();
                }

                @Override
                public int guess() {
                    return CHUNK;
                }
            };
        }
    }
}
