package io.asyncio.netty.embedding;

import static io.asyncio.Asyncio.sleep;
import static io.asyncio.Asyncio.withTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.asyncio.Step;
import io.asyncio.contract.Steps;
import io.asyncio.net.Server;
import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Libraries that know only the JDK's streams, over a socket. Both ends share one loop, so neither may block it. */
@Tag("embedding")
final class JdkStreamsTest {
    private static final byte[] LARGE = Steps.pattern(3 << 20);

    private interface Writing {
        void to(OutputStream out) throws IOException;
    }

    private static <T> void assertArrives(T expected, Writing writing, Step<InputStream, T> reading) throws Exception {
        try (Host host = Host.start()) {
            host.run(() -> {
                ClientHandler sender = (reader, writer) -> {
                    try (OutputStream out = writer.asOutputStream()) {
                        writing.to(out);
                    }
                    reader.readAll();
                };
                try (Server server = Streams.startServer(sender, Host.LOOPBACK, 0);
                        StreamPair peer = Streams.openConnection(Host.LOOPBACK, server.port())) {
                    sleep(ofMillis(20));
                    InputStream in = peer.reader().asInputStream();
                    assertTrue(Objects.deepEquals(expected, reading.apply(in)));
                    assertEquals(-1, in.read());
                }
            });
        }
    }

    @Test
    void jackson() throws Exception {
        ObjectMapper json = new ObjectMapper();
        Map<String, Object> value = Map.of("text", "\u20ac".repeat(1 << 20), "numbers", List.of(1, 2));
        assertArrives(value, out -> json.writeValue(out, value), in -> json.readValue(in, Object.class));
    }

    @Test
    void protobuf() throws Exception {
        List<BytesValue> messages = List.of(BytesValue.of(ByteString.copyFrom(LARGE)), BytesValue.of(ByteString.EMPTY));
        assertArrives(
                messages,
                out -> {
                    for (BytesValue message : messages) {
                        message.writeDelimitedTo(out);
                    }
                },
                in -> List.of(BytesValue.parseDelimitedFrom(in), BytesValue.parseDelimitedFrom(in)));
    }

    @Test
    void gzipWhoseWriteIsSynchronized() throws Exception {
        assertArrives(
                LARGE,
                out -> {
                    try (GZIPOutputStream zipped = new GZIPOutputStream(out)) {
                        zipped.write(LARGE);
                    }
                },
                in -> new GZIPInputStream(in).readAllBytes());
    }

    @Test
    void dataStreamsOverBuffers() throws Exception {
        assertArrives(
                LARGE,
                out -> {
                    DataOutputStream data = new DataOutputStream(new BufferedOutputStream(out));
                    data.writeInt(LARGE.length);
                    data.write(LARGE);
                    data.flush();
                },
                in -> {
                    DataInputStream data = new DataInputStream(new BufferedInputStream(in));
                    return data.readNBytes(data.readInt());
                });
    }

    @Test
    void readersAndWriters() throws Exception {
        String line = "\u00e9".repeat(1 << 20);
        assertArrives(
                line,
                out -> {
                    try (PrintWriter text = new PrintWriter(out, false, UTF_8)) {
                        text.println(line);
                    }
                },
                in -> new BufferedReader(new InputStreamReader(in, UTF_8)).readLine());
    }

    @Test
    void aWriteWaitsForAPeerThatTakesNothing() throws Exception {
        try (Host host = Host.start()) {
            int port = host.serve(pipeline -> pipeline.channel().config().setAutoRead(false));
            host.run(() -> {
                StreamWriter writer =
                        Streams.openConnection(Host.LOOPBACK, port).writer();
                OutputStream out = writer.asOutputStream();
                assertThrows(
                        TimeoutException.class,
                        () -> withTimeout(ofMillis(200), () -> {
                            for (int i = 0; i < 1000; i++) {
                                out.write(LARGE, 0, 100_000);
                            }
                        }));
                assertTrue(writer.transport().writeBufferSize() < 200_000);
                writer.transport().abort();
            });
        }
    }
}
