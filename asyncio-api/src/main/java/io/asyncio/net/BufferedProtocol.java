package io.asyncio.net;

import java.nio.ByteBuffer;

/**
 * A protocol that receives into buffers of its own, so that no array is allocated for each read.
 *
 * <pre>connectionMade (getBuffer bufferUpdated?)* eofReceived? connectionLost</pre>
 */
public interface BufferedProtocol extends Protocol {
    /**
     * Returns a buffer with room left. Bytes are put at its position, which advances.
     *
     * @param sizeHint how much room would suit, or -1 if any will do
     */
    ByteBuffer getBuffer(int sizeHint) throws Exception;

    /** {@code count} bytes were put into the buffer that {@link #getBuffer} last returned. */
    void bufferUpdated(int count) throws Exception;

    /** Passes {@code data} through the buffer. Transports do not call this; a protocol that wraps this one can. */
    @Override
    default void dataReceived(byte[] data) throws Exception {
        for (int offset = 0; offset < data.length; ) {
            ByteBuffer buffer = getBuffer(-1);
            int count = Math.min(buffer.remaining(), data.length - offset);
            if (count == 0) {
                throw new IllegalStateException(getClass().getName() + ".getBuffer returned a buffer with no room");
            }
            buffer.put(data, offset, count);
            offset += count;
            bufferUpdated(count);
        }
    }
}
