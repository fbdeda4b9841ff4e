package io.asyncio.streams;

/** Serves one connection, in a task of its own. */
@FunctionalInterface
public interface ClientHandler {
    /**
     * When this returns, the connection is flushed and closed, unless it called {@link StreamWriter#keepOpen}. So it is
     * if this is cancelled while it waits for input, or lets out the connection's own failure or the exception for a
     * peer that left between two frames. Any other exception is reported and {@linkplain io.asyncio.net.Transport#reset
     * cuts} the connection, and any other cancellation cuts it too, so that half a reply never passes for a whole one.
     */
    void handle(StreamReader reader, StreamWriter writer) throws Exception;
}
