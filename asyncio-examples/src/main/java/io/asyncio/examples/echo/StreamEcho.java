package io.asyncio.examples.echo;

import io.asyncio.streams.Datagram;
import io.asyncio.streams.DatagramStream;
import io.asyncio.streams.LimitOverrunException;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamWriter;
import java.io.IOException;

/** Echoes as straight-line code. When a handler returns, its connection is flushed and closed. */
public final class StreamEcho {
    private StreamEcho() {}

    public static void bytes(StreamReader reader, StreamWriter writer) throws IOException {
        reader.transferTo(writer);
    }

    public static void lines(StreamReader reader, StreamWriter writer) throws IOException {
        try {
            for (byte[] line; (line = reader.readLine()) != null; ) {
                writer.write(line);
                writer.drain();
            }
        } catch (LimitOverrunException tooLong) {
            System.err.println("Closing " + writer.transport() + ": " + tooLong.getMessage());
        }
    }

    public static void datagrams(DatagramStream socket) throws IOException {
        for (Datagram datagram; (datagram = socket.receive()) != null; ) {
            try {
                socket.send(datagram.data(), datagram.sender());
            } catch (IOException unreachable) {
                System.err.println("No reply to " + datagram.sender() + ": " + unreachable.getMessage());
            }
        }
    }
}
