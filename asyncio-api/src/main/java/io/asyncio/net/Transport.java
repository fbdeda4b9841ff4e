package io.asyncio.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream connection.
 *
 * <p>A write copies its bytes and never blocks. The writes of one pass of the loop leave together, by its end. A
 * failure of the connection goes to {@code connectionLost}, never to the writer, and later writes are dropped.
 */
public interface Transport extends BaseTransport {
    /**
     * Writes {@code length} bytes of {@code data}.
     *
     * @throws IllegalStateException after {@link #writeEof}
     */
    void write(byte[] data, int offset, int length);

    /** Writes all of {@code data}. */
    default void write(byte[] data) {
        write(data, 0, data.length);
    }

    /** Writes the bytes that remain in {@code data}, and moves its position to its limit. */
    default void write(ByteBuffer data) {
        if (data.hasArray()) {
            write(data.array(), data.arrayOffset() + data.position(), data.remaining());
        } else {
            byte[] bytes = new byte[data.remaining()];
            data.get(data.position(), bytes);
            write(bytes);
        }
        data.position(data.limit());
    }

    /** Writes {@code text}, as UTF-8. */
    default void write(String text) {
        write(text.getBytes(UTF_8));
    }

    /** Writes each of {@code pieces}, adding nothing between them. */
    default void writeLines(Iterable<byte[]> pieces) {
        pieces.forEach(this::write);
    }

    /**
     * Ends this side's output once what is queued has gone. Reading goes on. Repeats do nothing.
     *
     * @throws UnsupportedOperationException unless {@link #canWriteEof}
     */
    void writeEof();

    /**
     * Cuts the connection on purpose, so that the peer does not take what it has for the whole. It tries one send, drops
     * the rest, and calls {@code connectionLost(null)} soon. The peer sees a reset on TCP, no close_notify on TLS, and
     * RST_STREAM on HTTP/2. A pipe or a Unix socket cannot show a cut, and there this is an {@link #abort}.
     */
    default void reset() {
        abort();
    }

    /** Whether the connection can be half closed. */
    boolean canWriteEof();

    /** The TLS session, or null on a plain connection. */
    @Nullable
    SSLSession sslSession();

    /** The protocol that TLS agreed on (ALPN), or null if none was. */
    default @Nullable String applicationProtocol() {
        return null;
    }

    /** The protocol that gets the callbacks, or null after {@code connectionLost}. */
    @Nullable
    Protocol protocol();

    /** Sends all further callbacks to {@code protocol}, which gets no {@code connectionMade}. */
    void setProtocol(Protocol protocol);
}
