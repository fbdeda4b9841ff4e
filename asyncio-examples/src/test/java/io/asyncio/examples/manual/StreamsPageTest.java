package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.asyncio.examples.Printed;
import io.asyncio.net.DatagramOptions;
import io.asyncio.net.Server;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** The code of docs/streams.md. */
final class StreamsPageTest {
    static String ask(String host, int port, String question) throws IOException, TimeoutException {
        try (StreamPair peer = Streams.openConnection(host, port)) {
            peer.writer().write(question + "\n");
            return withTimeout(ofSeconds(30), peer.reader()::readUtf8Line);
        }
    }

    @Test
    void aClientGetsItsLineShouted() throws Exception {
        Asyncio.run(() -> {
            Server server = Streams.startServer(ShoutServer::shout, "127.0.0.1", 0);
            assertEquals("HELLO", ask("127.0.0.1", server.port(), "hello"));
        });
    }

    @Test
    void aStreamCanBePutTogetherByHand() throws Exception {
        Asyncio.run(() -> {
            int port = Streams.startServer(ShoutServer::shout, "127.0.0.1", 0).port();

            StreamReader reader = new StreamReader();
            var connection =
                    await(getRunningLoop().createConnection(() -> new StreamReaderProtocol(reader), "127.0.0.1", port));
            StreamWriter writer = new StreamWriter(connection.transport(), connection.protocol());

            writer.write("by hand\n");
            assertEquals("BY HAND", reader.readUtf8Line());
        });
    }

    @Test
    void aDatagramGoesThereAndBack() throws Exception {
        String printed = Printed.by(() -> Asyncio.run(() -> {
            DatagramStream server = Streams.openDatagram(DatagramOptions.local("127.0.0.1", 0));
            int port = server.localAddress().getPort();
            DatagramStream client = Streams.openDatagram(DatagramOptions.remote("127.0.0.1", port));

            client.send("ping".getBytes(UTF_8));
            Datagram request = server.receive();
            server.send("pong".getBytes(UTF_8), request.sender());
            System.out.println(new String(client.receive().data(), UTF_8)); // pong
        }));
        assertEquals("pong\n", printed);
    }

    @AsyncTest
    void framesAndTheJdksStreams() throws Exception {
        ClientHandler unzip = (reader, writer) -> {
            byte[] text = new GZIPInputStream(reader.asInputStream()).readNBytes(1000);
            writer.writeFrame(2, text);
        };
        Streams.startServer(unzip, "unzip.test", 7);

        try (StreamPair peer = Streams.openConnection("unzip.test", 7)) {
            try (OutputStream out = new GZIPOutputStream(peer.writer().asOutputStream())) {
                out.write(new byte[500]);
            }
            assertEquals(500, peer.reader().readFrame(2, 1000).length);
        }
    }
}
