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

    /** Takes {@code count} bytes, as a view that is good until the next call. */
    ByteBuffer take(int count);

    /** Uses up {@code data}, and returns what remained of it. */
    static byte[] bytesOf(ByteBuffer data) {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        return bytes;
    }

    /** Takes the rest, as an array that nobody else holds. */
    byte[] takeAll();

    /** Gives the rest to {@code protocol}. A wire overrides this for protocols that take its buffers as they are. */
    default void deliverTo(Protocol protocol) throws Exception {
        protocol.dataReceived(takeAll());
    }
}
