package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Future;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.DatagramProtocol;
import java.io.IOException;
import java.net.InetSocketAddress;

/** A UDP echo client as a protocol. */
final class UdpProtocolClient implements DatagramProtocol {
    private final Future<byte[]> reply = getRunningLoop().createFuture();

    static byte[] exchange(String host, int port, byte[] message) throws Exception {
        var endpoint = await(
                getRunningLoop().createDatagramEndpoint(UdpProtocolClient::new, DatagramOptions.remote(host, port)));
        try {
            endpoint.transport().sendTo(message);
            return await(endpoint.protocol().reply);
        } finally {
            endpoint.transport().close();
        }
    }

    @Override
    public void datagramReceived(byte[] data, InetSocketAddress sender) {
        reply.trySetResult(data);
    }

    @Override
    public void errorReceived(IOException error) {
        reply.trySetException(error);
    }
}
