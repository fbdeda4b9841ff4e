package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.asyncio.EventLoop;
import io.asyncio.Future;
import io.asyncio.examples.Printed;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.Server;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Transport;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The code of docs/protocols.md. */
final class ProtocolsPageTest {
    static final class ByteCounter implements BufferedProtocol {
        private final ByteBuffer buffer = ByteBuffer.allocate(8192);
        private Transport transport;
        private long total;

        @Override
        public void connectionMade(Transport transport) {
            this.transport = transport;
        }

        @Override
        public ByteBuffer getBuffer(int sizeHint) {
            return buffer.clear();
        }

        @Override
        public void bufferUpdated(int count) {
            total += count;
        }

        @Override
        public boolean eofReceived() {
            transport.write(total + " bytes");
            return false; // Flush and close.
        }
    }

    static final class Upload implements Protocol {
        final Future<String> reply = getRunningLoop().createFuture();
        // A character can be split between two reads, so decode only at the end.
        private final ByteArrayOutputStream text = new ByteArrayOutputStream();

        @Override
        public void connectionMade(Transport transport) {
            transport.write(new byte[100_000]);
            transport.writeEof();
        }

        @Override
        public void dataReceived(byte[] data) {
            text.writeBytes(data);
        }

        @Override
        public void connectionLost(Throwable cause) {
            if (cause == null) {
                reply.trySetResult(text.toString(UTF_8));
            } else {
                reply.trySetException(cause);
            }
        }
    }

    @Test
    void theServerCountsWhatTheClientUploads() throws Exception {
        String printed = Printed.by(() -> Asyncio.run(() -> {
            EventLoop loop = getRunningLoop();
            ServerOptions options = ServerOptions.DEFAULT.withMaxConnections(1000);
            Server server = await(loop.createServer(ByteCounter::new, "127.0.0.1", 0, options));

            var connection = await(loop.createConnection(Upload::new, "127.0.0.1", server.port()));
            System.out.println(await(connection.protocol().reply)); // 100000 bytes

            server.shutdown(Duration.ofSeconds(10));
        }));
        assertEquals("100000 bytes\n", printed);
    }
}
