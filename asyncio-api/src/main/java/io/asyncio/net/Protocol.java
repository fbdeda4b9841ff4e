package io.asyncio.net;

/**
 * Handles one stream connection. Its callbacks follow this grammar, with pairs of {@code pauseWriting} and
 * {@code resumeWriting} anywhere between the first and the last:
 *
 * <pre>connectionMade dataReceived* eofReceived? connectionLost</pre>
 */
public interface Protocol extends BaseProtocol {
    /** The first callback. Keep {@code transport} in order to write. */
    default void connectionMade(Transport transport) throws Exception {}

    /** Bytes arrived, in pieces of any size; only a frame codec gives empty ones. The array is the protocol's to keep. */
    default void dataReceived(byte[] data) throws Exception {}

    /** The peer will send no more. Return true to go on writing and close later; false flushes and closes now. */
    default boolean eofReceived() throws Exception {
        return false;
    }
}
