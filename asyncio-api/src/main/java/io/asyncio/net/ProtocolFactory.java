package io.asyncio.net;

/**
 * Makes a protocol for each connection; usually a constructor reference.
 *
 * @param <P> the protocol's type
 */
@FunctionalInterface
public interface ProtocolFactory<P extends BaseProtocol> {
    /** Runs on the loop, once the connection exists. If it throws, the connection is closed. */
    P create() throws Exception;
}
