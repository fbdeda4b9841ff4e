package io.asyncio.internal.transport;

import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A connected stream socket, or anything that acts as one. */
public interface Wire extends BaseWire {
    /** The most that a wire takes in one send, and that a protocol gets in one piece. */
    int MAX_CHUNK = 256 * 1024;

    /** Names whom to tell of input, progress and failure. Called once, before reading or sending. */
    void attach(StreamTransport transport);

    /**
     * Takes the head of {@code outbox}, about {@link #MAX_CHUNK} bytes at most, and tries to send it. Called only while
     * nothing is in flight. Later progress goes to {@link StreamTransport#sent}.
     */
    void send(Outbox outbox);

    /** As {@link #send(Outbox)}, for at most {@link #MAX_CHUNK} bytes, which it copies. */
    void send(byte[] data, int offset, int length);

    /** Tries to send what is in flight, though the kernel has not said that there is room. */
    default void retrySend() {}

    /** Whether each write must stay one message, and each piece of input one piece, for the sake of a codec. */
    default boolean keepsBoundaries() {
        return false;
    }

    /** Whether it goes one way, so that the end of its stream is its end. It writes if {@link #canShutdownOutput}. */
    default boolean isPipe() {
        return false;
    }

    /**
     * The transport is closing, and all its output has gone. A wire with more to do before the close counts as done
     * returns false, and calls {@link StreamTransport#sent} when it is worth asking again.
     */
    default boolean finishOutput() {
        return true;
    }

    boolean canShutdownOutput();

    /** Sends the end of the stream. Nothing is in flight. */
    void shutdownOutput();

    /**
     * Closes it so that all that was sent arrives. Nothing is in flight.
     *
     * @param inputDropped whether the transport threw input away, a sign that the peer is still sending
     */
    void close(boolean inputDropped);

    /** As {@link #abort}, but the peer sees an error, so that it does not take a cut stream for a whole one. */
    void reset();

    default @Nullable SSLSession sslSession() {
        return null;
    }

    default @Nullable String applicationProtocol() {
        return null;
    }

    /**
     * Begins a TLS handshake, with nothing in flight, and tells {@code done} null or the failure. After a failure the
     * wire closes by itself. Called only where {@link Network#speaksTls}.
     */
    default void secure(SSLEngine engine, List<byte[]> received, Consumer<@Nullable Throwable> done) {
        throw new UnsupportedOperationException(this + " cannot speak TLS");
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
