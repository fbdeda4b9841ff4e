package io.asyncio.net;

/**
 * A UDP endpoint that is open: its protocol has had {@code connectionMade}.
 *
 * @param transport its transport
 * @param protocol what the factory made
 * @param <P> the protocol's type
 */
public record DatagramEndpoint<P extends DatagramProtocol>(DatagramTransport transport, P protocol) {}
