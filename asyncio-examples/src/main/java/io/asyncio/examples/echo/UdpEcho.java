package io.asyncio.examples.echo;

import io.asyncio.net.DatagramProtocol;
import io.asyncio.net.DatagramTransport;
import java.net.InetSocketAddress;

/** A UDP echo as a protocol. */
public final class UdpEcho implements DatagramProtocol {
    @SuppressWarnings("NullAway.Init")
    private DatagramTransport transport;

    @Override
    public void connectionMade(DatagramTransport transport) {
        this.transport = transport;
    }

    @Override
    public void datagramReceived(byte[] data, InetSocketAddress sender) {
        transport.sendTo(data, sender);
    }

    @Override
    public void pauseWriting() {
        transport.pauseReading();
    }

    @Override
    public void resumeWriting() {
        transport.resumeReading();
    }
}
