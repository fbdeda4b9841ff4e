package io.asyncio.internal.transport;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A bound UDP socket, or anything that acts as one. */
public interface DatagramWire extends BaseWire {
    /** Names whom to tell of datagrams, progress and errors. Called once, before reading or sending. */
    void attach(PacketTransport transport);

    /** Copies {@code data} and tries to send it. */
    void send(byte[] data, InetSocketAddress recipient);

    @Override
    InetSocketAddress localAddress();

    @Override
    @Nullable
    InetSocketAddress remoteAddress();
}
