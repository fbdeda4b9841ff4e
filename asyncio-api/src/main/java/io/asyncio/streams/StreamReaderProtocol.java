package io.asyncio.streams;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.Session;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import org.jspecify.annotations.Nullable;

/**
 * The protocol behind streams: it feeds a {@link StreamReader}, and tells a {@link StreamWriter} when to wait. To put
 * a stream together by hand:
 *
 * <pre>{@code
 * StreamReader reader = new StreamReader();
 * var connection = await(loop.createConnection(() -> new StreamReaderProtocol(reader), host, port));
 * StreamWriter writer = new StreamWriter(connection.transport(), connection.protocol());
 * }</pre>
 */
public final class StreamReaderProtocol implements Protocol {
    final Gate gate = new Gate();

    private final StreamReader reader;
    private final @Nullable ClientHandler handler;
    private @Nullable Transport transport;

    /** One that feeds {@code reader}. */
    public StreamReaderProtocol(StreamReader reader) {
        this.reader = requireNonNull(reader, "reader");
        this.handler = null;
    }

    /** One that also starts {@code handler} as a task when the connection is made, as a server does. */
    public StreamReaderProtocol(StreamReader reader, ClientHandler handler) {
        this.reader = requireNonNull(reader, "reader");
        this.handler = requireNonNull(handler, "handler");
    }

    /** The reader that it feeds. */
    public StreamReader reader() {
        return reader;
    }

    @Override
    public void connectionMade(Transport transport) {
        this.transport = transport;
        reader.attach(transport, gate);
        reader.input.fedBy(this);
        ClientHandler client = handler;
        if (client != null) {
            StreamWriter writer = new StreamWriter(transport, gate);
            Session.start(
                    "handler",
                    () -> client.handle(reader, writer),
                    this,
                    transport,
                    reader.input,
                    writer::handlerEnded);
        }
    }

    @Override
    public void dataReceived(byte[] data) {
        reader.input.add(data);
    }

    @Override
    public boolean eofReceived() {
        reader.feedEof();
        return true;
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        // A failed send ends the connection even while it is paused, and the reader still has room for the rest.
        if (transport instanceof StreamTransport ours && ours.protocol() == this) {
            ours.takeUndelivered().forEach(chunk -> reader.input.add(((Chunk) chunk).takeAll()));
        }
        // The reader first, as in asyncio.
        reader.input.announce();
        reader.input.endBy(gate.lose(transport, cause));
    }

    @Override
    public void pauseWriting() {
        gate.pause();
    }

    @Override
    public void resumeWriting() {
        gate.resume();
    }
}
