package io.asyncio.examples.echo;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;

import io.asyncio.Future;
import io.asyncio.net.ConnectOptions;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** A TCP echo client as a protocol. A future carries the reply to the task that waits for it. */
final class ProtocolClient implements Protocol {
    private final Future<byte[]> reply = getRunningLoop().createFuture();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final byte[] message;

    private ProtocolClient(byte[] message) {
        this.message = message;
    }

    static byte[] exchange(String host, int port, ConnectOptions options, byte[] message) throws Exception {
        var connection =
                await(getRunningLoop().createConnection(() -> new ProtocolClient(message), host, port, options));
        try {
            return await(connection.protocol().reply);
        } finally {
            connection.transport().close();
        }
    }

    @Override
    public void connectionMade(Transport transport) {
        transport.write(message);
        transport.writeEof();
    }

    @Override
    public void dataReceived(byte[] data) {
        received.writeBytes(data);
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        if (cause == null) {
            reply.trySetResult(received.toByteArray());
        } else {
            reply.trySetException(cause);
        }
    }
}
