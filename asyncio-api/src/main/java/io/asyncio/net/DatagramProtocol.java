package io.asyncio.net;

import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * Handles a UDP endpoint.
 *
 * <pre>connectionMade (datagramReceived | errorReceived)* connectionLost</pre>
 */
public interface DatagramProtocol extends BaseProtocol {
    /** The first callback. Keep {@code transport} in order to send. */
    default void connectionMade(DatagramTransport transport) throws Exception {}

    /** One whole datagram arrived, perhaps an empty one. The array is the protocol's to keep. */
    default void datagramReceived(byte[] data, InetSocketAddress sender) throws Exception {}

    /** A send failed, or a connected peer's port is closed. The endpoint stays open. It may come inside a send. */
    default void errorReceived(IOException error) throws Exception {}
}
