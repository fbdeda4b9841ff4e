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

    @SuppressWarnings("NullAway.Init")
    private Transport transport;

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
        this.transport = transport;
        transport.write(message);
        if (transport.canWriteEof()) {
            transport.writeEof();
        }
        closeIfAnswered();
    }

    @Override
    public void dataReceived(byte[] data) {
        received.writeBytes(data);
        closeIfAnswered();
    }

    /** TLS has no half close, so the server cannot know when to end the reply. Its length tells. */
    private void closeIfAnswered() {
        if (!transport.canWriteEof() && received.size() >= message.length) {
            transport.close();
        }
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
