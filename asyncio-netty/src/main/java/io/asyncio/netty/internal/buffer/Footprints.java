package io.asyncio.netty.internal.buffer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.CompositeByteBuf;

/** How large buffers and decoded messages are, and how much memory they keep alive. */
public final class Footprints {
    private static final long SMALLEST_REGION = 1 << 20;
    private static final long LARGEST_REGION =
            Math.max(SMALLEST_REGION, Runtime.getRuntime().maxMemory() / 1024);

    /** A shorter message shares its buffer with others, or has a small one. */
    private static final long LARGE_MESSAGE = 64 * 1024;

    /** A decoder's buffer is at least half full, and takes at most twice its capacity. */
    private static final int MOST_WASTE = 4;

    /** About what the objects for one part of a composite take, which a peer can have made for a single byte. */
    private static final long BYTES_PER_PART = 160;

    private Footprints() {}

    /** The bytes that {@code message} carries, or 0 if its type does not tell. */
    public static long sizeOf(Object message) {
        if (message instanceof ByteBuf bytes) {
            return bytes.readableBytes();
        }
        if (message instanceof byte[] array) {
            return array.length;
        }
        if (message instanceof String text) {
            return text.length();
        }
        return message instanceof ByteBufHolder holder && holder.refCnt() > 0 ? sizeOf(holder.content()) : 0;
    }

    /** The memory that a message of this {@link #sizeOf size} is known to take, whatever input it was made of. */
    public static long ofMessage(Object message, long size) {
        if (size < LARGE_MESSAGE) {
            return size;
        }
        Object content = message instanceof ByteBufHolder holder ? holder.content() : message;
        if (content instanceof ByteBuf bytes) {
            return bytes.isDirect() ? size : Math.min(pinnedBy(bytes), MOST_WASTE * size);
        }
        return ofArray(size);
    }

    /** A slice keeps the whole of the buffer that it is cut from. */
    @SuppressWarnings("ReferenceEquality") // Equal bytes are not the same memory.
    static long pinnedBy(ByteBuf buffer) {
        if (!(buffer instanceof CompositeByteBuf composite)) {
            return ofRoot(rootOf(buffer));
        }
        long pinned = composite.numComponents() * BYTES_PER_PART;
        ByteBuf previous = null;
        for (int i = 0; i < composite.numComponents(); i++) {
            ByteBuf root = rootOf(composite.internalComponent(i));
            pinned += root == previous ? 0 : ofRoot(root);
            previous = root;
        }
        return pinned;
    }

    private static ByteBuf rootOf(ByteBuf buffer) {
        return buffer.unwrap() == null ? buffer : rootOf(buffer.unwrap());
    }

    private static long ofRoot(ByteBuf root) {
        return root.isDirect() ? root.capacity() : ofArray(root.capacity());
    }

    /** G1 gives a large array whole regions, and one of a round size just overflows into another. */
    private static long ofArray(long length) {
        return length < SMALLEST_REGION / 2 ? length : length + Math.min(length, LARGEST_REGION);
    }
}
