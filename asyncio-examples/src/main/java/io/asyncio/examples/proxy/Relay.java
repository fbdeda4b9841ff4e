package io.asyncio.examples.proxy;

import static io.asyncio.Asyncio.withTaskGroup;

import io.asyncio.ExceptionGroup;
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
            withTaskGroup(directions -> {
                directions.createTask(() -> copy(client.reader(), server.writer()));
                directions.createTask(() -> copy(server.reader(), client.writer()));
            });
            whole = true;
        } catch (ExceptionGroup failed) {
            System.err.println("Lost " + client.writer().transport() + ": "
                    + failed.exceptions().get(0));
        } finally {
            // A close would let half a stream pass for a whole one. Stopping the proxy comes here too.
            if (!whole) {
                client.writer().transport().reset();
                server.writer().transport().reset();
            }
        }
    }

    private static void copy(StreamReader from, StreamWriter to) throws IOException {
        for (byte[] data; (data = from.read(64 * 1024)) != null; ) {
            to.write(data);
            // While this waits, nothing is read, so a slow receiver slows the sender down.
            to.drain();
        }
        to.writeEof();
    }
}
