package io.asyncio.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.Asyncio;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.StreamFailures;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.internal.transport.StreamTransport;
import io.asyncio.net.Tls;
import io.asyncio.net.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * The writing half of a stream. A write copies its bytes, never suspends and does not throw for a dead peer;
 * {@link #drain} does the waiting and the throwing, so call it between writes. Close it: one that is dropped while open
 * is reported.
 */
public final class StreamWriter implements AutoCloseable {
    private final LoopBinding binding = new LoopBinding();
    private final Gate gate;
    private final Transport transport;
    private boolean keepOpen;
    private boolean closedByHandlerEnd;

    /** Held so that the collector tells when the last writer of an open connection is dropped. */
    @SuppressWarnings("unused")
    private @Nullable Object token;

    /** A writer for {@code transport}, whose protocol must be {@code protocol}. */
    public StreamWriter(Transport transport, StreamReaderProtocol protocol) {
        this(transport, protocol.gate);
        token = gate.watchWriters(transport);
    }

    StreamWriter(Transport transport, Gate gate) {
        this.transport = requireNonNull(transport, "transport");
        this.gate = gate;
        binding.check("new StreamWriter");
    }

    /** Queues all of {@code data}. */
    public void write(byte[] data) {
        write(data, 0, data.length);
    }

    /** Queues {@code length} bytes of {@code data}. */
    public void write(byte[] data, int offset, int length) {
        checkNotClosedByReturn();
        transport.write(data, offset, length);
        gate.noteWritten(length);
    }

    /** Queues the bytes that remain in {@code data}, and moves its position to its limit. */
    public void write(ByteBuffer data) {
        checkNotClosedByReturn();
        int length = data.remaining();
        transport.write(data);
        gate.noteWritten(length);
    }

    /** Queues {@code text}, as UTF-8. */
    public void write(String text) {
        write(text.getBytes(UTF_8));
    }

    /** Queues one byte. {@code value} may be signed or not. */
    public void writeByte(int value) {
        writeNumber(checkFits(value, Byte.BYTES, "writeByte"), Byte.BYTES);
    }

    /** Queues two bytes, big-endian. {@code value} may be signed or not. */
    public void writeShort(int value) {
        writeNumber(checkFits(value, Short.BYTES, "writeShort"), Short.BYTES);
    }

    /** Queues four bytes, big-endian. */
    public void writeInt(int value) {
        writeNumber(value, Integer.BYTES);
    }

    /** Queues eight bytes, big-endian. */
    public void writeLong(long value) {
        writeNumber(value, Long.BYTES);
    }

    /** Queues the length of {@code body}, in {@code lengthBytes} bytes, and then the body. See {@link StreamReader#readFrame}. */
    public void writeFrame(int lengthBytes, byte[] body) {
        checkLengthBytes(lengthBytes);
        if (lengthBytes < Integer.BYTES && body.length >> (Byte.SIZE * lengthBytes) != 0) {
            throw new IllegalArgumentException("A length of " + lengthBytes + " bytes cannot announce a frame of "
                    + body.length + "; use a longer length, or split the frame");
        }
        writeNumber(body.length, lengthBytes);
        if (body.length > 0) {
            write(body);
        }
    }

    static void checkLengthBytes(int lengthBytes) {
        if (lengthBytes < 1 || lengthBytes > Long.BYTES) {
            throw new IllegalArgumentException("A frame's length takes 1 to 8 bytes, not " + lengthBytes);
        }
    }

    private static int checkFits(int value, int size, String method) {
        int limit = 1 << (Byte.SIZE * size);
        if (value < -limit / 2 || value >= limit) {
            throw new IllegalArgumentException(
                    method + " takes " + -limit / 2 + " to " + (limit - 1) + ", not " + value + "; use a wider number");
        }
        return value;
    }

    private void writeNumber(long value, int size) {
        write(ByteBuffer.allocate(Long.BYTES).putLong(value).array(), Long.BYTES - size, size);
    }

    /**
     * This writer, for code that takes an {@code OutputStream}. Each write suspends as {@link #drain} does, and
     * {@code flush} as {@link #flush} does. {@code close} flushes and ends the output; if the connection cannot be half
     * closed, it closes it. A cancellation leaves what was written queued. While the task is being
     * cancelled nothing here suspends, and {@code close} resets the connection, since the message may be unfinished.
     *
     * <p>On JDK 21 to 23, a write that comes through {@code synchronized} code, such as {@code GZIPOutputStream}'s, cannot
     * suspend, and only queues. Call {@code flush} now and then there.
     */
    @CheckReturnValue
    public OutputStream asOutputStream() {
        return new WriterStream(this);
    }

    /** Throws if a write would be dropped or refused, so that a caller can keep its bytes. */
    void checkWritable() throws IOException {
        checkNotClosedByReturn();
        if (transport.isClosing()) {
            // A transport that is ending tells why a little later.
            drain();
            throw gate.closedFailure(transport);
        }
        if (transport instanceof StreamTransport ours) {
            ours.checkWritable();
        }
    }

    /** Queues each of {@code pieces}, adding nothing between them. */
    public void writeLines(Iterable<byte[]> pieces) {
        pieces.forEach(this::write);
    }

    /** Ends the output once what is queued has gone. Reading goes on. See {@link Transport#writeEof}. */
    public void writeEof() {
        transport.writeEof();
    }

    /** Whether the connection can be half closed. */
    public boolean canWriteEof() {
        return transport.canWriteEof();
    }

    /**
     * Suspends while the backlog is over the transport's marks, and for one turn after a MiB in one iteration, so that a
     * fast peer cannot keep the loop to this task. It is not a flush. A cancellation loses nothing: the bytes stay queued.
     *
     * @throws IOException if the connection has ended, so that written bytes may have been discarded
     */
    public void drain() throws IOException {
        gate.drain(transport, binding.checkInTask("StreamWriter.drain").scheduler);
    }

    /**
     * Suspends until the kernel has taken all that was written. A cancellation loses nothing: the bytes stay queued.
     *
     * @throws IOException if the connection has ended, so that written bytes may have been discarded
     */
    public void flush() throws IOException {
        gate.flush(transport, binding.checkInTask("StreamWriter.flush").scheduler);
    }

    /**
     * Turns the connection to TLS, and suspends until the handshake is over. Nothing that came before can be read
     * afterwards. A failure or a cancellation ends the connection. See {@link io.asyncio.EventLoop#startTls(Transport, Tls)}.
     */
    public void startTls(Tls tls) throws IOException {
        binding.checkInTask("StreamWriter.startTls");
        StreamFailures.await(Asyncio.getRunningLoop().startTls(transport, tls));
    }

    /** Suspends as {@link #sendFile(FileChannel, long, long)} does, for the whole file. */
    public long sendFile(FileChannel file) throws IOException {
        return sendFile(file, 0, Long.MAX_VALUE);
    }

    /**
     * Suspends until the kernel has {@code count} bytes of {@code file} from {@code offset}, or as many as there are, and
     * returns their number. A cancellation part-way resets the connection. See
     * {@link io.asyncio.EventLoop#sendFile(Transport, FileChannel, long, long)}.
     */
    public long sendFile(FileChannel file, long offset, long count) throws IOException {
        binding.checkInTask("StreamWriter.sendFile");
        checkNotClosedByReturn();
        gate.checkOpen(transport);
        return StreamFailures.await(Asyncio.getRunningLoop().sendFile(transport, file, offset, count));
    }

    /** In a {@link ClientHandler}: leaves the connection open when the handler returns. Someone must then close it. */
    public void keepOpen() {
        binding.check("StreamWriter.keepOpen");
        keepOpen = true;
    }

    /** Sends what is queued, in the background, and then closes. It never suspends or throws. Thread-safe. */
    @Override
    public void close() {
        binding.runOrSubmit(transport::close);
    }

    /** Whether the connection is closing or closed. */
    public boolean isClosing() {
        return transport.isClosing();
    }

    /**
     * Suspends until the connection has ended, which takes a {@link #close} or a failure. A cancellation changes
     * nothing.
     *
     * @throws IOException if it ended by a failure, or if bytes for a pipe or a Unix socket were dropped
     */
    public void waitClosed() throws IOException {
        binding.checkInTask("StreamWriter.waitClosed");
        gate.awaitClosed(transport);
    }

    /** The transport underneath. */
    public Transport transport() {
        return transport;
    }

    /** See {@link Transport#localAddress}. */
    public @Nullable SocketAddress localAddress() {
        return transport.localAddress();
    }

    /** See {@link Transport#remoteAddress}. */
    public @Nullable SocketAddress remoteAddress() {
        return transport.remoteAddress();
    }

    /** See {@link Transport#sslSession}. */
    public @Nullable SSLSession sslSession() {
        return transport.sslSession();
    }

    void handlerEnded(boolean returned) {
        if (!returned || !keepOpen) {
            closedByHandlerEnd = returned && !transport.isClosing();
            transport.close();
        } else {
            token = gate.watchWriters(transport);
        }
    }

    private void checkNotClosedByReturn() {
        if (closedByHandlerEnd) {
            throw new IllegalStateException("Cannot write to " + transport + ", which was closed when its handler"
                    + " returned. To go on using it, call writer.keepOpen() in the handler");
        }
    }

    @Override
    public String toString() {
        return "StreamWriter[" + transport + ", " + transport.writeBufferSize() + " bytes unsent"
                + (isClosing() ? ", closing]" : "]");
    }
}
