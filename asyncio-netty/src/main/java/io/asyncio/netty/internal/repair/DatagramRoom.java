package io.asyncio.netty.internal.repair;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import java.util.function.IntSupplier;

/**
 * Gives a host's datagram channel room for any datagram. Netty cuts them to 2048 bytes by default, without a word, and a
 * channel that has read takes no notice of a new receive allocator. But each read asks anew where to get its buffer.
 */
public final class DatagramRoom extends AbstractByteBufAllocator {
    public static final int LARGEST_DATAGRAM = 64 * 1024;

    private final ByteBufAllocator host;
    private final IntSupplier readSize;

    /** On the channel's loop. */
    @SuppressWarnings("deprecation") // Handle is how every version of Netty talks to an allocator.
    public DatagramRoom(Channel channel) {
        super(true);
        this.host = channel.alloc();
        this.readSize = channel.unsafe().recvBufAllocHandle()::guess;
    }

    private int widen(int size, int most) {
        return most == Integer.MAX_VALUE && size == readSize.getAsInt() ? Math.max(size, LARGEST_DATAGRAM) : size;
    }

    @Override
    protected ByteBuf newHeapBuffer(int size, int most) {
        return host.heapBuffer(widen(size, most), most);
    }

    @Override
    protected ByteBuf newDirectBuffer(int size, int most) {
        return host.directBuffer(widen(size, most), most);
    }

    @Override
    public boolean isDirectBufferPooled() {
        return host.isDirectBufferPooled();
    }
}
