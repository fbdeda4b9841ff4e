package io.asyncio.netty.internal.kernel;

import io.asyncio.netty.internal.buffer.Staging;
import io.asyncio.netty.internal.buffer.Views;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A socket's own write, for output that no handler would see and that nothing is queued ahead of. Most writes fit into
 * the kernel's buffer, and so need neither a promise nor a place in the channel's queue.
 */
public interface Outlet {
    /** The JDK copies a heap buffer into a direct one of the same size, which it keeps. */
    int LONGEST_FROM_HEAP = 16 * 1024;

    /** Returns how many bytes of {@code message} the kernel had room for. It moves no index of a {@code ByteBuf}. */
    int write(Object message) throws IOException;

    /** Null for a kind of channel that may write in a way of its own. */
    static @Nullable Outlet of(Channel channel) {
        // By name, since the native back ends may be absent, and a subclass must not match.
        return switch (channel.getClass().getName()) {
            case "io.netty.channel.socket.nio.NioSocketChannel", "io.netty.channel.socket.nio.NioDomainSocketChannel" ->
                new Nio((WritableByteChannel)
                        ((AbstractNioChannel) channel).unsafe().ch());
            case "io.netty.channel.epoll.EpollSocketChannel",
                    "io.netty.channel.epoll.EpollDomainSocketChannel",
                    "io.netty.channel.uring.IoUringSocketChannel",
                    "io.netty.channel.uring.IoUringDomainSocketChannel" ->
                new Native((Socket) ((UnixChannel) channel).fd());
            case "io.netty.channel.socket.nio.NioDatagramChannel" ->
                new Packets((DatagramChannel)
                        ((AbstractNioChannel) channel).unsafe().ch());
            default -> null;
        };
    }

    /** A stream socket. It takes the {@link Staging}, a direct {@code ByteBuffer}, or a {@code ByteBuf} in one piece. */
    interface OfBytes extends Outlet {
        int send(ByteBuffer bytes) throws IOException;

        default int writeView(Object message, int longestFromHeap) throws IOException {
            if (message instanceof Staging staged) {
                return send(staged.view());
            }
            if (message instanceof ByteBuffer direct) {
                return send(direct);
            }
            if (!(message instanceof ByteBuf bytes)
                    || (!bytes.isDirect() && bytes.readableBytes() > longestFromHeap)
                    || bytes.nioBufferCount() != 1) {
                return 0;
            }
            return send(Views.of(bytes));
        }
    }

    /** One of the JDK's. */
    record Nio(WritableByteChannel socket) implements OfBytes {
        @Override
        public int send(ByteBuffer bytes) throws IOException {
            return socket.write(bytes);
        }

        @Override
        public int write(Object message) throws IOException {
            return writeView(message, LONGEST_FROM_HEAP);
        }
    }

    /** It sends by address where it can, since native code is slow to look into a {@code ByteBuffer}. */
    record Native(Socket socket) implements OfBytes {
        @Override
        public int send(ByteBuffer bytes) throws IOException {
            return socket.send(bytes, bytes.position(), bytes.limit());
        }

        @Override
        public int write(Object message) throws IOException {
            if (message instanceof Staging staged && staged.address() != 0) {
                return socket.sendAddress(staged.address(), 0, staged.view().limit());
            }
            if (!(message instanceof ByteBuf bytes && bytes.hasMemoryAddress())) {
                return writeView(message, 0);
            }
            return socket.sendAddress(bytes.memoryAddress(), bytes.readerIndex(), bytes.writerIndex());
        }
    }

    /** It takes {@code DatagramPacket}s. */
    record Packets(DatagramChannel socket) implements Outlet {
        @Override
        public int write(Object message) throws IOException {
            DatagramPacket packet = (DatagramPacket) message;
            return socket.send(Views.of(packet.content()), packet.recipient());
        }
    }
}
