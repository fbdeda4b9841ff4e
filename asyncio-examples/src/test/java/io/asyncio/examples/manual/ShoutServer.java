package io.asyncio.examples.manual;

import static io.asyncio.Asyncio.withTimeout;
import static java.time.Duration.ofMinutes;

import io.asyncio.Asyncio;
import io.asyncio.net.Server;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.TimeoutException;

public final class ShoutServer {
    public static void main(String[] args) throws Exception {
        Asyncio.run(() -> {
            Server server = Streams.startServer(ShoutServer::shout, "127.0.0.1", 0);
            System.out.println("listening on port " + server.port());
            server.serveForever();
        });
    }

    static void shout(StreamReader reader, StreamWriter writer) throws IOException {
        try {
            for (String line; (line = withTimeout(ofMinutes(5), reader::readUtf8Line)) != null; ) {
                writer.write(line.toUpperCase(Locale.ROOT) + "\n");
                writer.drain();
            }
        } catch (TimeoutException idle) {
            writer.write("BYE\n");
        }
    }
}
