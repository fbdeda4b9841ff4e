package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.getRunningLoop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.asyncio.AsyncSequence;
import io.asyncio.Future;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.Streams;
import io.asyncio.testing.AsyncTest;
import java.io.IOException;
import java.net.SocketException;
import java.util.List;

/** The code of docs/endings.md. */
final class EndingsPageTest {
    static void upload(AsyncSequence<String> lines, String host, int port) throws Exception {
        try (StreamPair peer = Streams.openConnection(host, port)) {
            try {
                lines.forEach(line -> {
                    peer.writer().write(line + "\n");
                    peer.writer().drain();
                });
            } catch (Throwable failure) { // Throwable includes a cancellation.
                peer.writer().transport().reset();
                throw failure;
            }
        }
    }

    private static Future<byte[]> receiveOneUpload() throws IOException {
        Future<byte[]> received = getRunningLoop().createFuture();
        Streams.startServer(
                (reader, writer) -> {
                    try {
                        received.setResult(reader.readAll());
                    } catch (IOException failure) {
                        received.setException(failure);
                    }
                },
                "store.test",
                7);
        return received;
    }

    @AsyncTest
    void aWholeUploadEndsCleanly() throws Exception {
        Future<byte[]> received = receiveOneUpload();
        upload(AsyncSequence.of(List.of("a", "b")), "store.test", 7);
        assertEquals("a\nb\n", new String(await(received), UTF_8));
    }

    @AsyncTest
    void halfAnUploadIsAnErrorForTheServer() throws Exception {
        Future<byte[]> received = receiveOneUpload();
        AsyncSequence<String> failing = out -> {
            out.emit("a");
            throw new IOException("disk error");
        };
        assertThrows(IOException.class, () -> upload(failing, "store.test", 7));
        assertThrows(SocketException.class, () -> await(received));
    }
}
