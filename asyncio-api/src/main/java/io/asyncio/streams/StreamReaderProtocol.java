package io.asyncio.streams;

import static java.util.Objects.requireNonNull;

import io.asyncio.Asyncio;
import io.asyncio.ErrorReport;
import io.asyncio.ExceptionGroup;
import io.asyncio.Future;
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
    final WriteGate gate = new WriteGate();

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
        reader.setTransport(transport);
        ClientHandler client = handler;
        if (client != null) {
            StreamWriter writer = new StreamWriter(transport, this);
            Asyncio.createTask(() -> client.handle(reader, writer)).addDoneCallback(task -> handlerEnded(task, writer));
        }
    }

    private void handlerEnded(Future<?> task, StreamWriter writer) {
        Throwable failure = task.isCancelled() ? null : task.exception();
        if (failure != null && !isConnectionsOwn(failure)) {
            task.loop()
                    .callExceptionHandler(ErrorReport.of("The handler of " + writer.transport() + " failed", failure)
                            .withFuture(task)
                            .withConnection(this, writer.transport()));
        }
        writer.handlerEnded(failure == null && !task.isCancelled());
    }

    private boolean isConnectionsOwn(Throwable failure) {
        if (failure instanceof ExceptionGroup group) {
            return group.exceptions().stream().allMatch(this::isConnectionsOwn);
        }
        return failure == gate.failure()
                || (failure instanceof ConnectionClosedException closed && closed.connection == this);
    }

    @Override
    public void dataReceived(byte[] data) {
        reader.adopt(data);
    }

    @Override
    public boolean eofReceived() {
        reader.feedEof();
        return true;
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        // A failed send ends the connection even while it is paused, and the reader still has room for the rest.
        if (transport instanceof StreamTransport ours) {
            ours.takeUndelivered().forEach(reader::adopt);
        }
        if (cause == null) {
            reader.feedEof();
        } else {
            reader.setException(cause);
        }
        gate.lose(cause);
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
