package io.asyncio.streams;

/** Serves one connection, in a task of its own. */
@FunctionalInterface
public interface ClientHandler {
    /**
     * When this ends, the connection is flushed and closed, unless it returned after {@link StreamWriter#keepOpen}. An
     * exception is reported, unless it is the connection's own failure, such as a reset.
     */
    void handle(StreamReader reader, StreamWriter writer) throws Exception;
}
