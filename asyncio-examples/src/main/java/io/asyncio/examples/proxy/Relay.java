package io.asyncio.examples.proxy;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.gather;

import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamPair;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import io.asyncio.streams.Streams;
import java.io.IOException;

/** Joins a client to a server. Each sees the other's pace, half close and failure as if there were no proxy. */
record Relay(String host, int port) implements ClientHandler {
    @Override
    public void handle(StreamReader fromClient, StreamWriter toClient) {
        try (StreamPair server = Streams.openConnection(host, port)) {
            join(new StreamPair(fromClient, toClient), server);
        } catch (IOException unreachable) {
            System.err.println(unreachable.getMessage());
            toClient.transport().reset();
        }
    }

    private static void join(StreamPair client, StreamPair server) {
        boolean whole = false;
        try {
            await(gather(() -> pump(client, server), () -> pump(server, client)));
            whole = true;
        } catch (Exception failed) {
            System.err.println("Lost " + client.writer().transport() + ": " + failed);
        } finally {
            // A close would let half a stream pass for a whole one. Stopping the proxy comes here too.
            if (!whole) {
                client.writer().transport().reset();
                server.writer().transport().reset();
            }
        }
    }

    private static void pump(StreamPair from, StreamPair to) throws IOException {
        from.reader().transferTo(to.writer());
        to.writer().writeEof();
    }
}
