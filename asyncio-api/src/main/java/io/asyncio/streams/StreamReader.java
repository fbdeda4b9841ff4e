package io.asyncio.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CheckReturnValue;
import io.asyncio.AsyncSequence;
import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.ReadBuffer;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.ConnectOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reading half of a stream. One task at a time may wait in it.
 *
 * <p>A read that the buffer can serve does not suspend. A read that is cancelled, or that meets a failure of the
 * connection, loses nothing: its bytes stay for the next one, and the failure is thrown only to a read that needs more
 * than arrived before it. A stream that was cut, by either side, never looks ended: there is no null, no last part of a
 * line and no short {@link #readAll()}. The transport is paused while more than twice the limit is buffered.
 */
public final class StreamReader {
    private static final int READ_ALL_LIMIT = 64 << 20;
    private static final int LONGEST_FRAME = Integer.MAX_VALUE - 16;
    private static final int FIRST_SEARCH_STEP = 128;
    private static final byte NEWLINE = '\n';

    final ByteInput input;

    private final LoopBinding binding = new LoopBinding();
    private final ReadBuffer buffer;
    private final int limit;

    /** A reader with a limit of 64 KiB, for a {@link StreamReaderProtocol} or for feeding by hand. */
    public StreamReader() {
        this(ConnectOptions.DEFAULT.streamLimit());
    }

    /** A reader whose lines may have {@code limit} bytes before the separator. */
    public StreamReader(int limit) {
        if (limit <= 0) {
            throw new IllegalArgumentException("A StreamReader's limit must be 1 or more, not " + limit);
        }
        this.limit = limit;
        this.input = new ByteInput(limit);
        this.buffer = input.buffer;
    }

    /**
     * Suspends until there is a byte, and returns up to {@code most}; or null at the end of the stream. A cancellation
     * loses nothing.
     */
    public byte @Nullable [] read(int most) throws IOException {
        binding.checkInTask("StreamReader.read");
        if (most < 0) {
            throw new IllegalArgumentException("Cannot read " + most + " bytes; readAll() reads to the end");
        }
        return awaitBytes(Math.min(most, 1), "read") ? input.take(Math.min(most, buffer.size())) : null;
    }

    /**
     * Suspends until there is a byte, puts up to {@code length} into {@code target}, and returns how many; or -1 at the
     * end of the stream. The array is touched only as the call returns, so a cancellation loses nothing.
     */
    @CheckReturnValue
    public int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        // A view that is made only after the wait needs no memory.
        return awaitSome(length) ? moveTo(ByteBuffer.wrap(target, offset, length)) : -1;
    }

    /** Suspends as {@link #read(byte[], int, int)} does, for the room that remains in {@code target}, whose position it moves. */
    public int read(ByteBuffer target) throws IOException {
        return awaitSome(target.remaining()) ? moveTo(target) : -1;
    }

    private boolean awaitSome(int room) throws IOException {
        binding.checkInTask("StreamReader.read");
        return awaitBytes(Math.min(room, 1), "read");
    }

    private int moveTo(ByteBuffer target) {
        int count = Math.min(target.remaining(), buffer.size());
        buffer.copyTo(target, count);
        input.skip(count);
        return count;
    }

    /**
     * Suspends until it has {@code count} bytes, and returns them without taking them. At the end of the stream it returns
     * those that are left, or null if none is. A cancellation loses nothing.
     */
    @CheckReturnValue
    public byte @Nullable [] peek(int count) throws IOException {
        binding.checkInTask("StreamReader.peek");
        if (count < 0) {
            throw new IllegalArgumentException("peek needs a count of 0 or more, not " + count);
        }
        return awaitBytes(count, "peek") || buffer.size() > 0 ? buffer.peek(Math.min(count, buffer.size())) : null;
    }

    /** Suspends as {@link #readExactly} does, for one byte. */
    public byte readByte() throws IOException {
        return (byte) readNumber(Byte.BYTES, "StreamReader.readByte");
    }

    /** Suspends as {@link #readExactly} does, for two bytes, big-endian. */
    public short readShort() throws IOException {
        return (short) readNumber(Short.BYTES, "StreamReader.readShort");
    }

    /** Suspends as {@link #readExactly} does, for four bytes, big-endian. */
    public int readInt() throws IOException {
        return (int) readNumber(Integer.BYTES, "StreamReader.readInt");
    }

    /** Suspends as {@link #readExactly} does, for eight bytes, big-endian. */
    public long readLong() throws IOException {
        return readNumber(Long.BYTES, "StreamReader.readLong");
    }

    private long readNumber(int size, String method) throws IOException {
        binding.checkInTask(method);
        if (!awaitBytes(size, method)) {
            throw incomplete(size);
        }
        long number = buffer.peekNumber(size);
        input.skip(size);
        return number;
    }

    /**
     * Suspends until it has a whole frame, and returns its body; or null if the stream ends between two frames. A frame
     * is its body's length, in {@code lengthBytes} bytes, big-endian and with no sign, and then the body. A cancellation
     * loses nothing, not even the length.
     *
     * @throws LimitOverrunException as soon as the length is known to be over {@code most}. The bytes stay readable.
     * @throws IncompleteReadException if the stream ends inside a frame
     */
    public byte @Nullable [] readFrame(int lengthBytes, int most) throws IOException {
        binding.checkInTask("StreamReader.readFrame");
        StreamWriter.checkLengthBytes(lengthBytes);
        if (most < 0) {
            throw new IllegalArgumentException("readFrame needs a limit of 0 or more, not " + most);
        }
        while (awaitBytes(lengthBytes, "readFrame")) {
            long length = buffer.peekNumber(lengthBytes);
            if (length < 0 || length > Math.min(most, LONGEST_FRAME)) {
                throw new LimitOverrunException(
                        "A frame of " + Long.toUnsignedString(length) + " bytes is longer than the " + most
                                + " that readFrame takes; pass a larger limit, or check that the peer sends a length of "
                                + lengthBytes + " bytes",
                        0);
            }
            if (buffer.size() - lengthBytes >= length) {
                input.skip(lengthBytes);
                return input.take((int) length);
            }
            if (!input.awaitMore("readFrame")) {
                throw incomplete(lengthBytes + (int) length);
            }
        }
        if (buffer.size() > 0) {
            throw incomplete(lengthBytes);
        }
        return null;
    }

    /** Returns false if the stream ends first. */
    private boolean awaitBytes(int count, String method) throws IOException {
        while (buffer.size() < count) {
            if (!input.awaitMore(method)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Suspends until it has {@code count} bytes. Memory is taken only as they arrive, within the process's budget.
     * A cancellation loses nothing.
     *
     * @throws IncompleteReadException if the stream ends first
     */
    public byte[] readExactly(int count) throws IOException {
        binding.checkInTask("StreamReader.readExactly");
        if (count < 0) {
            throw new IllegalArgumentException("readExactly needs a count of 0 or more, not " + count);
        }
        if (!awaitBytes(count, "readExactly")) {
            throw incomplete(count);
        }
        return input.take(count);
    }

    /** Suspends as {@link #readAll(int)} does, for at most 64 MiB. */
    public byte[] readAll() throws IOException {
        return readAll(READ_ALL_LIMIT);
    }

    /**
     * Suspends until the stream ends, and returns all that is left of it. A cancellation loses nothing.
     *
     * @throws LimitOverrunException if that is more than {@code most} bytes, which stay readable
     */
    public byte[] readAll(int most) throws IOException {
        binding.checkInTask("StreamReader.readAll");
        if (!input.awaitAll(most)) {
            throw new LimitOverrunException(
                    "The stream is longer than the " + most + " bytes that readAll takes;"
                            + " pass readAll a larger limit, or read in pieces",
                    buffer.size());
        }
        return input.take(buffer.size());
    }

    /**
     * Suspends until it has a line, and returns it with its {@code \n}. The last line may have none; after it comes
     * null. A cancellation loses nothing.
     *
     * @throws LimitOverrunException if the line is longer than the limit. That line is dropped, to its end.
     */
    public byte @Nullable [] readLine() throws IOException {
        binding.checkInTask("StreamReader.readLine");
        for (int searched = 0; ; ) {
            int newline = buffer.indexOf(NEWLINE, searched);
            searched = newline >= 0 ? newline : buffer.size();
            if (searched > limit) {
                input.skipLine();
                throw overrun("A line", searched);
            }
            if (newline >= 0) {
                return input.take(newline + 1);
            }
            long consumedBefore = input.consumed();
            if (!input.awaitMore("readLine")) {
                return buffer.size() == 0 ? null : input.take(buffer.size());
            }
            searched = input.consumed() == consumedBefore ? searched : 0;
        }
    }

    /**
     * Suspends as {@link #readLine} does, and returns the line as text, without its {@code \n} or {@code \r\n}. Bytes
     * that are not UTF-8 become U+FFFD.
     */
    public @Nullable String readUtf8Line() throws IOException {
        byte[] line = readLine();
        if (line == null) {
            return null;
        }
        int end = line.length;
        if (line[end - 1] == NEWLINE) {
            end -= end > 1 && line[end - 2] == '\r' ? 2 : 1;
        }
        return new String(line, 0, end, UTF_8);
    }

    /** The lines that {@link #readUtf8Line} gives. Those that a consumer does not take stay in the reader. */
    @CheckReturnValue
    public AsyncSequence<String> lines() {
        return out -> {
            for (String line; (line = readUtf8Line()) != null; ) {
                out.emit(line);
            }
        };
    }

    /**
     * Suspends while it copies the rest of the stream to {@code writer}, at that one's pace, and returns how many bytes
     * that was. The writer stays open. A cancellation loses nothing: each byte is still here, or queued there.
     */
    public long transferTo(StreamWriter writer) throws IOException {
        binding.checkInTask("StreamReader.transferTo");
        return new Transfer(input, writer).run();
    }

    /**
     * This reader, for code that takes an {@code InputStream}. Its reads suspend the calling task, and block no thread. It
     * has no buffer of its own, and closing it does nothing. A cancellation loses nothing here, but the code above it may
     * have taken a part of its message.
     *
     * <p>On JDK 21 to 23, a read that comes through {@code synchronized} code, such as {@code Properties.load}, throws if
     * it has to wait. For such code, read the bytes first.
     */
    @CheckReturnValue
    public InputStream asInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                binding.checkInTask("StreamReader.read");
                return awaitBytes(1, "read") ? Byte.toUnsignedInt(readByte()) : -1;
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return StreamReader.this.read(target, offset, length);
            }

            @Override
            public int available() {
                return buffer.size();
            }
        };
    }

    /**
     * Suspends until one of the separators comes, and returns the bytes up to its end. The match that ends first wins.
     * A cancellation loses nothing.
     *
     * @throws IncompleteReadException if the stream ends first
     * @throws LimitOverrunException if more than the limit comes before it. The bytes stay readable.
     */
    public byte[] readUntil(byte[]... separators) throws IOException {
        binding.checkInTask("StreamReader.readUntil");
        int shortest = separators.length == 0 ? 0 : Integer.MAX_VALUE;
        int longest = 0;
        for (byte[] separator : separators) {
            shortest = Math.min(shortest, separator.length);
            longest = Math.max(longest, separator.length);
        }
        if (shortest == 0) {
            throw new IllegalArgumentException("readUntil needs a separator, and each needs at least one byte");
        }
        // In growing steps, or a separator that never comes would cost each line a search of the whole buffer.
        long step = FIRST_SEARCH_STEP;
        for (int searched = 0; ; ) {
            int matchStart = -1;
            int matchEnd = (int) Math.min(buffer.size(), searched + step + longest);
            for (byte[] separator : separators) {
                int index = buffer.indexOf(separator, searched, matchEnd - separator.length);
                // Of two that end together, the shorter counts.
                if (index >= 0 && (index + separator.length < matchEnd || index > matchStart)) {
                    matchStart = index;
                    matchEnd = index + separator.length;
                }
            }
            // The tail may be the beginning of a separator.
            searched = matchStart >= 0 ? matchStart : Math.max(0, matchEnd + 1 - longest);
            if (matchStart < 0 && matchEnd < buffer.size()) {
                step *= 2;
                continue;
            }
            if (searched > limit) {
                throw overrun("The data before the separator", searched);
            }
            if (matchStart >= 0) {
                return input.take(matchEnd);
            }
            long consumedBefore = input.consumed();
            if (!input.awaitMore("readUntil")) {
                throw incomplete(-1);
            }
            searched = input.consumed() == consumedBefore ? searched : 0;
        }
    }

    /** Whether the stream has ended and every byte has been read. */
    public boolean atEof() {
        return input.hasEnded() && buffer.size() == 0;
    }

    /** What the connection failed with, or null. */
    public @Nullable Throwable exception() {
        return input.failure();
    }

    /** Adds a copy of {@code data} to the stream. */
    public void feedData(byte[] data) {
        binding.check("StreamReader.feedData");
        input.add(data.clone());
    }

    /** Ends the stream. */
    public void feedEof() {
        binding.check("StreamReader.feedEof");
        input.end();
    }

    /** Ends the stream with a failure, which reads throw once they have used up what was fed before. */
    public void setException(Throwable failure) {
        binding.check("StreamReader.setException");
        input.failByHand(Objects.requireNonNull(failure, "failure"));
    }

    /** Names the transport to pause and resume as the buffer fills and empties. */
    public void setTransport(BaseTransport transport) {
        binding.check("StreamReader.setTransport");
        input.attach(transport, null);
    }

    void attach(BaseTransport transport, Gate gate) {
        binding.check("StreamReaderProtocol.connectionMade");
        input.attach(transport, gate);
    }

    private IncompleteReadException incomplete(int expected) {
        byte[] partial = input.take(buffer.size());
        IncompleteReadException failure = new IncompleteReadException(partial, expected);
        return partial.length == 0 ? input.asPeerLeaving(failure) : failure;
    }

    private LimitOverrunException overrun(String subject, int searched) {
        return new LimitOverrunException(
                subject + " is longer than the limit of " + limit + " bytes; the option streamLimit raises it",
                searched);
    }

    @Override
    public String toString() {
        return "StreamReader[" + buffer.size() + " bytes buffered" + (input.isStarved() ? ", a task waiting" : "")
                + (input.hasEnded() ? ", ended" : exception() != null ? ", failed: " + exception() : "") + "]";
    }
}
