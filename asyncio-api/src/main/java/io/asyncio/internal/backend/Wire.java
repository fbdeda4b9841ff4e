package io.asyncio.internal.backend;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A connected stream socket, or anything that acts as one. */
public interface Wire extends BaseWire {
    /** The most that a wire takes in one send, and that a protocol gets in one piece. */
    int MAX_CHUNK = 256 * 1024;

    /**
     * After an end, a socket drops input until its peer ends too, is silent for this long, or the limit has passed. To a
     * closed socket the kernel would answer with a reset, and that destroys what the peer has not read of the reply.
     */
    Duration LINGER_QUIET = Duration.ofSeconds(5);

    Duration LINGER_LIMIT = Duration.ofSeconds(30);

    /**
     * Takes the head of {@code outbox}, about {@link #MAX_CHUNK} bytes at most, and tries to send it. Called only while
     * nothing is in flight. Later progress goes to {@link WireEvents#progressed}.
     */
    void send(Outbox outbox);

    /** As {@link #send(Outbox)}, for what remains of {@code data}: at most {@link #MAX_CHUNK} bytes, which it uses up. */
    void send(ByteBuffer data);

    /** Whether an encoded message is in flight that no {@link #flush} has followed. */
    default boolean needsFlush() {
        return false;
    }

    default void flush() {}

    /** False for a pipe that only writes. Its end of output is its close. */
    default boolean canRead() {
        return true;
    }

    /** False for a pipe that only reads. It closes at its end of input. */
    default boolean canWrite() {
        return true;
    }

    /** Whether an end of input is the peer's own word. On a socket, a failed send leaves one that the peer never sent. */
    default boolean provesEnd() {
        return false;
    }

    /** Whether the peer can tell a {@link Ending#CUT} from an end. */
    default boolean showsCuts() {
        return localAddress() instanceof InetSocketAddress || sslSession() != null;
    }

    /** Whether code outside the library has been given what lies beneath this wire. */
    default boolean isShared() {
        return false;
    }

    /** Tells later whether such code has written to it meanwhile, or changed what a write passes through. */
    default BooleanSupplier watchForMeddling() {
        return () -> false;
    }

    /** Whether each write must stay one message, and each piece of input one piece, for the sake of a codec. */
    default boolean keepsBoundaries() {
        return false;
    }

    /**
     * The transport is closing, and all its output has gone. A wire with more to do before the close counts as done
     * returns false, and calls {@link WireEvents#progressed} when it is worth asking again.
     */
    default boolean finishOutput() {
        return true;
    }

    boolean canShutdownOutput();

    /** Sends the end of the stream. Nothing is in flight. */
    void shutdownOutput();

    default @Nullable SSLSession sslSession() {
        return null;
    }

    default @Nullable String applicationProtocol() {
        return null;
    }

    /** Whether {@link #secure} can work. */
    default boolean speaksTls() {
        return false;
    }

    static UnsupportedOperationException noTls(Object where) {
        return new UnsupportedOperationException(
                "There is no TLS on " + where + "; leave TLS out, or use sockets on a NettyLoop");
    }

    /**
     * Begins a TLS handshake, with nothing in flight, and tells {@code done} null or the failure. After a failure the
     * wire closes by itself. Called only where it {@link #speaksTls}.
     */
    default void secure(
            SSLEngine engine, boolean raggedEof, List<byte[]> received, Consumer<@Nullable Throwable> done) {
        throw noTls(this);
    }

    /** Whether it can send from {@code file} with no copy in memory. */
    default boolean takesFile(FileChannel file) {
        return false;
    }

    /** As {@link #send(Outbox)}, for a stretch of a file that it {@link #takesFile takes}, and does not close. */
    default void send(FileChannel file, long position, int count) {
        throw new UnsupportedOperationException(this + " cannot send from a file");
    }
}
