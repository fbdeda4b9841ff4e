package io.asyncio.process;

/**
 * A child that has started: its protocol has had {@code connectionMade}.
 *
 * @param transport its transport
 * @param protocol what the factory made
 * @param <P> the protocol's type
 */
public record SubprocessConnection<P extends SubprocessProtocol>(SubprocessTransport transport, P protocol) {}
