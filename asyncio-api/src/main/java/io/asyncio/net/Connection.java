package io.asyncio.net;

/**
 * A stream connection that is made: its protocol has had {@code connectionMade}.
 *
 * @param transport its transport
 * @param protocol what the factory made
 * @param <P> the protocol's type
 */
public record Connection<P extends Protocol>(Transport transport, P protocol) {}
