package io.asyncio.internal.backend;

/** One piece of input: a {@link Chunk} of bytes, or a {@link Message}. */
public interface Arrival {
    /** About what one takes on the heap, apart from its bytes. */
    int OVERHEAD = 64;

    /** The bytes that it counts for. */
    long size();

    /** The memory that it holds on to. */
    default long footprint() {
        return size();
    }

    /** The same input, in a form that outlasts the call that brought it. */
    default Arrival keep() {
        return this;
    }

    /** Nobody will have it. */
    default void discard() {}
}
