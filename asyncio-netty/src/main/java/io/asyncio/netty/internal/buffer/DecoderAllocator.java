package io.asyncio.netty.internal.buffer;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.UnpooledHeapByteBuf;
import io.netty.buffer.UnpooledUnsafeHeapByteBuf;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.internal.PlatformDependent;

/**
 * Gives decoders a plain array where they ask for a buffer of either kind. They get at its bytes faster, and a message that
 * waits for its task holds no pooled memory, which that task's thread is slow to give back.
 */
public final class DecoderAllocator extends AbstractByteBufAllocator {
    /** Above most frames, since a codec's loops slow down once they have met both kinds. Below G1's humongous arrays. */
    private static final int LONGEST = 256 * 1024;

    private static final int USUAL_CAPACITY = 256;

    private final ByteBufAllocator usual;

    // Another thread's race with these two only picks the other kind of buffer.
    private boolean decoding;
    private int grownCapacity;

    public DecoderAllocator(ByteBufAllocator usual) {
        super(true);
        this.usual = usual;
    }

    /** Encoders keep to the pool, since their buffers soon return to it and so make no garbage. */
    public void setDecoding(boolean underWay) {
        decoding = underWay;
    }

    /** A decoder asks this for the buffer in which it gathers input. That grows to any size, so it stays off the heap. */
    @Override
    public int calculateNewCapacity(int least, int most) {
        int capacity = usual.calculateNewCapacity(least, most);
        grownCapacity = capacity;
        return capacity;
    }

    @Override
    public ByteBuf buffer() {
        return buffer(USUAL_CAPACITY);
    }

    @Override
    public ByteBuf buffer(int capacity) {
        return buffer(capacity, Integer.MAX_VALUE);
    }

    @Override
    public ByteBuf buffer(int capacity, int most) {
        boolean gathers = capacity == grownCapacity;
        grownCapacity = 0;
        return decoding && capacity > 0 && capacity <= LONGEST && !gathers
                ? onHeap(capacity, most)
                : usual.buffer(capacity, most);
    }

    /** Not by {@code Unpooled}, whose buffers make their copies and direct buffers without the pool. */
    private ByteBuf onHeap(int capacity, int most) {
        ByteBuf array = PlatformDependent.hasUnsafe()
                ? new UnpooledUnsafeHeapByteBuf(usual, capacity, most) {
                    @Override
                    public int maxWritableBytes() {
                        return roomToGather(this);
                    }
                }
                : new UnpooledHeapByteBuf(usual, capacity, most) {
                    @Override
                    public int maxWritableBytes() {
                        return roomToGather(this);
                    }
                };
        return isHuntingLeaks() ? toLeakAwareBuffer(array) : array;
    }

    /**
     * The next decoder gathers input in the array itself, until that admits to no more room. A lower {@code maxCapacity}
     * would do too, but would fail a decoder that grows its own output.
     */
    private static int roomToGather(ByteBuf array) {
        return Math.max(array.capacity(), Math.min(array.maxCapacity(), LONGEST)) - array.writerIndex();
    }

    /** Those of its parts that can leak are watched by themselves. */
    @Override
    public CompositeByteBuf compositeDirectBuffer(int mostParts) {
        return isHuntingLeaks() ? usual.compositeDirectBuffer(mostParts) : new CompositeByteBuf(usual, true, mostParts);
    }

    /** An array cannot leak, but code that forgets to release one would forget a pooled buffer too. */
    private static boolean isHuntingLeaks() {
        return ResourceLeakDetector.getLevel().compareTo(ResourceLeakDetector.Level.SIMPLE) > 0;
    }

    @Override
    protected ByteBuf newHeapBuffer(int capacity, int most) {
        return usual.heapBuffer(capacity, most);
    }

    @Override
    protected ByteBuf newDirectBuffer(int capacity, int most) {
        return usual.directBuffer(capacity, most);
    }

    @Override
    public boolean isDirectBufferPooled() {
        return usual.isDirectBufferPooled();
    }
}
