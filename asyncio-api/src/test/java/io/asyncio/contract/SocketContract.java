package io.asyncio.contract;

/** All that holds for stream connections that a loop makes and accepts. */
public interface SocketContract
        extends TransportContract, ConnectingContract, ServerContract, HandlerContract, HandlerEndContract {}
