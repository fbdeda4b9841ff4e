package io.asyncio.netty;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;

/** The plainest protocol. */
public final class Echo implements Protocol {
    private Transport transport;

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
    }

    @Override
    public void dataReceived(byte[] data) {
        transport.write(data);
    }
}
