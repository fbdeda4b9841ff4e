package io.asyncio.examples.echo;

import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;

/** A TCP echo as a protocol. At the client's end of stream, the transport flushes and closes by itself. */
public final class Echo implements Protocol {
    @SuppressWarnings("NullAway.Init")
    private Transport transport;

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
    }

    @Override
    public void dataReceived(byte[] data) {
        transport.write(data);
    }

    // While the client takes no replies, take no more from it.

    @Override
    public void pauseWriting() {
        transport.pauseReading();
    }

    @Override
    public void resumeWriting() {
        transport.resumeReading();
    }
}
