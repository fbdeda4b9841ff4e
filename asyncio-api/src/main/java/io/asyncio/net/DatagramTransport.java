package io.asyncio.net;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A UDP endpoint. A send copies its bytes, never blocks, and reports a failure to {@code errorReceived}. */
public interface DatagramTransport extends BaseTransport {
    /** Sends one datagram to the connected peer. With no peer, that is reported and ends the endpoint. */
    void sendTo(byte[] data);

    /**
     * Sends one datagram to {@code recipient}.
     *
     * @throws IllegalArgumentException if the address is unresolved, or the endpoint is connected to another
     */
    void sendTo(byte[] data, InetSocketAddress recipient);

    @Override
    InetSocketAddress localAddress();

    @Override
    @Nullable
    InetSocketAddress remoteAddress();

    /** The protocol that gets the callbacks, or null after {@code connectionLost}. */
    @Nullable
    DatagramProtocol protocol();

    /** Sends all further callbacks to {@code protocol}, which gets no {@code connectionMade}. */
    void setProtocol(DatagramProtocol protocol);
}
