package io.asyncio.examples.echo;

import static java.util.Objects.requireNonNull;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.DatagramOptions;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import java.io.IOException;

/** Echo clients as straight-line code. */
final class StreamClient {
    private StreamClient() {}

    static byte[] overTcp(String host, int port, ConnectOptions options, byte[] message) throws IOException {
        try (StreamPair server = Streams.openConnection(host, port, options)) {
            server.writer().write(message);
            if (!server.writer().canWriteEof()) {
                // TLS has no half close, so the server cannot know when to end the reply. Its length tells.
                return server.reader().readExactly(message.length);
            }
            server.writer().writeEof();
            return server.reader().readAll();
        }
    }

    static byte[] overUdp(String host, int port, byte[] message) throws IOException {
        try (DatagramStream server = Streams.openDatagram(DatagramOptions.remote(host, port))) {
            server.send(message);
            return requireNonNull(server.receive()).data();
        }
    }
}
