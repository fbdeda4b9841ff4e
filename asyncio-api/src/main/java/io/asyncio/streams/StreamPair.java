package io.asyncio.streams;

/**
 * Both halves of a connection.
 *
 * @param reader the reading half
 * @param writer the writing half
 */
public record StreamPair(StreamReader reader, StreamWriter writer) implements AutoCloseable {
    /** Sends what is queued, in the background, and then closes. It never suspends or throws. */
    @Override
    public void close() {
        writer.close();
    }
}
