package io.asyncio.process;

import static io.asyncio.internal.pipe.Child.STDERR;
import static io.asyncio.internal.pipe.Child.STDIN;
import static java.util.Objects.requireNonNull;

import io.asyncio.net.Transport;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;
import io.asyncio.sync.AsyncEvent;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The protocol behind a {@link Subprocess}: it passes each pipe's callbacks to a stream's protocol. */
final class SubprocessStreams implements SubprocessProtocol {
    final Map<Integer, StreamReaderProtocol> byDescriptor = new HashMap<>();

    /** Set at the exit, or when the run ends and leaves the child running. */
    final AsyncEvent over = new AsyncEvent();

    private final int limit;

    SubprocessStreams(int limit) {
        this.limit = limit;
    }

    @Override
    public void connectionMade(SubprocessTransport transport) {
        for (int fd = STDIN; fd <= STDERR; fd++) {
            Transport pipe = transport.pipeTransport(fd);
            if (pipe != null) {
                StreamReaderProtocol stream = new StreamReaderProtocol(new StreamReader(limit));
                byDescriptor.put(fd, stream);
                stream.connectionMade(pipe);
            }
        }
    }

    @Override
    public void pipeDataReceived(int fd, byte[] data) {
        stream(fd).dataReceived(data);
    }

    @Override
    public void pipeConnectionLost(int fd, @Nullable Throwable cause) {
        stream(fd).connectionLost(cause);
    }

    @Override
    public void pauseWriting() {
        stream(STDIN).pauseWriting();
    }

    @Override
    public void resumeWriting() {
        stream(STDIN).resumeWriting();
    }

    @Override
    public void processExited() {
        over.set();
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
        over.set();
    }

    StreamReaderProtocol stream(int fd) {
        return requireNonNull(byDescriptor.get(fd));
    }
}
