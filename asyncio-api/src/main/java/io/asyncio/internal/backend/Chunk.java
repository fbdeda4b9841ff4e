package io.asyncio.internal.backend;

import io.asyncio.net.Protocol;
import java.nio.ByteBuffer;

/** Input in a wire's own buffer, lent for the length of one call. Reading from it uses it up. */
public interface Chunk extends Arrival {
    int remaining();

    @Override
    default long size() {
        return remaining();
    }

    @Override
    default Chunk keep() {
        return new ArrayChunk(takeAll());
    }

    /** Moves {@code count} bytes to the position of {@code target}. */
    void moveTo(ByteBuffer target, int count);

    /** Takes the rest, as an array that nobody else holds. */
    byte[] takeAll();

    /** Gives the rest to {@code protocol}. A wire overrides this for protocols that take its buffers as they are. */
    default void deliverTo(Protocol protocol) throws Exception {
        protocol.dataReceived(takeAll());
    }
}
