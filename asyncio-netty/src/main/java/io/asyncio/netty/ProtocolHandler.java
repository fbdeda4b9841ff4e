package io.asyncio.netty;

import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.Protocol;

/**
 * Runs a protocol at the end of a Netty pipeline, on that channel's own loop, which it {@linkplain NettyLoop#attach
 * attaches} to.
 *
 * <pre>{@code
 * pipeline.addLast(new ProtocolHandler(new Echo()));
 * }</pre>
 *
 * <p>{@code connectionMade} comes once the channel is active and any TLS handshake has succeeded. Behind Netty's
 * {@code HAProxyMessageDecoder} it also waits for the header, whose addresses become the transport's. Behind a frame codec,
 * each frame is one {@code dataReceived} and each write one frame. While it is in the pipeline, the transport decides
 * when the channel reads and closes. Removing it from an open channel passes the undelivered input to the next handler,
 * sends the queued output, and calls {@code connectionLost(null)}.
 */
public final class ProtocolHandler extends GuestHandler {
    /** A handler for one stream channel, whose messages must be {@code ByteBuf}s. */
    public ProtocolHandler(Protocol protocol) {
        super(new StreamGuest(protocol));
    }

    /** A handler for one datagram channel. It enlarges the receive buffer, so that no datagram is cut. */
    public ProtocolHandler(DatagramProtocol protocol) {
        super(new DatagramGuest(protocol));
    }
}
