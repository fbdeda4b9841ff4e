package io.asyncio.internal.backend;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A bound UDP socket, or anything that acts as one. Its input, errors included, comes as {@link Message}s. */
public interface DatagramWire extends BaseWire {
    /** Copies {@code data} and tries to send it. */
    void send(byte[] data, InetSocketAddress recipient);

    @Override
    InetSocketAddress localAddress();

    @Override
    @Nullable
    InetSocketAddress remoteAddress();
}
