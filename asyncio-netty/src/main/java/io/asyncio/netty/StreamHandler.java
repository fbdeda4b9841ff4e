package io.asyncio.netty;

import io.asyncio.streams.ClientHandler;
import io.asyncio.streams.StreamReader;
import io.asyncio.streams.StreamReaderProtocol;

/**
 * Runs a task with a reader and a writer at the end of a Netty pipeline, as {@link ProtocolHandler} runs a protocol.
 *
 * <pre>{@code
 * pipeline.addLast(new StreamHandler((reader, writer) -> {
 *     for (byte[] line; (line = reader.readLine()) != null; ) {
 *         writer.write(line);
 *         writer.drain();
 *     }
 * }));
 * }</pre>
 *
 * <p>When the task returns, the channel is flushed and closed. To hand the channel on instead, remove the handler first,
 * inside {@link NettyLoop#onLoop}: the bytes that the task has not read go to the next handler.
 */
public final class StreamHandler extends ProtocolHandler {
    /** A handler for one channel, whose reader takes lines of up to 64 KiB. */
    public StreamHandler(ClientHandler handler) {
        super(new StreamReaderProtocol(new StreamReader(), handler));
    }

    /** A handler for one channel, whose reader takes lines of up to {@code limit} bytes. */
    public StreamHandler(ClientHandler handler, int limit) {
        super(new StreamReaderProtocol(new StreamReader(limit), handler));
    }
}
