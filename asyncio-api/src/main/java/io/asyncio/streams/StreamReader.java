package io.asyncio.streams;

import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.flow.Gate;
import io.asyncio.internal.flow.ReadBuffer;
import io.asyncio.internal.scheduler.LoopBinding;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.ConnectOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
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
    private static final byte NEWLINE = '\n';

    final ByteInput input;

    private final LoopBinding binding = new LoopBinding();
    private final ReadBuffer buffer;
    private final int limit;
    private boolean skippingLine;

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
        while (most > 0 && buffer.size() == 0) {
            if (!input.awaitMore("read")) {
                return null;
            }
        }
        return input.take(Math.min(most, buffer.size()));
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
        while (buffer.size() < count) {
            if (!input.awaitMore("readExactly")) {
                throw incomplete(count);
            }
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
                skippingLine = true;
                skipLine();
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
     * Suspends until one of the separators comes, and returns the bytes up to its end. The match that ends first wins.
     * A cancellation loses nothing.
     *
     * @throws IncompleteReadException if the stream ends first
     * @throws LimitOverrunException if more than the limit comes before it. The bytes stay readable.
     */
    public byte[] readUntil(byte[]... separators) throws IOException {
        binding.checkInTask("StreamReader.readUntil");
        byte[][] shortestFirst = separators.clone();
        Arrays.sort(shortestFirst, Comparator.comparingInt(separator -> separator.length));
        if (shortestFirst.length == 0 || shortestFirst[0].length == 0) {
            throw new IllegalArgumentException("readUntil needs a separator, and each needs at least one byte");
        }
        int longest = shortestFirst[shortestFirst.length - 1].length;
        for (int searched = 0; ; ) {
            int matchStart = -1;
            int matchEnd = Integer.MAX_VALUE;
            for (byte[] separator : shortestFirst) {
                int index = buffer.indexOf(separator, searched, matchEnd - separator.length);
                if (index >= 0) {
                    matchStart = index;
                    matchEnd = index + separator.length;
                }
            }
            // The tail may be the beginning of a separator.
            searched = matchStart >= 0 ? matchStart : Math.max(0, buffer.size() + 1 - longest);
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
        adopt(data.clone());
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

    void adopt(byte[] data) {
        if (input.hasEnded()) {
            throw new IllegalStateException("Cannot feed " + data.length + " bytes to a StreamReader after feedEof()");
        }
        if (data.length == 0) {
            return;
        }
        buffer.add(data);
        if (skippingLine) {
            skipLine();
        }
        input.grew();
    }

    private void skipLine() {
        int newline = buffer.indexOf(NEWLINE, 0);
        skippingLine = newline < 0;
        input.skip(skippingLine ? buffer.size() : newline + 1);
    }

    private IncompleteReadException incomplete(int expected) {
        byte[] partial = input.take(buffer.size());
        IncompleteReadException failure = new IncompleteReadException(partial, expected);
        return partial.length == 0 ? input.atCleanEnd(failure) : failure;
    }

    private LimitOverrunException overrun(String subject, int searched) {
        return new LimitOverrunException(
                subject + " is longer than the limit of " + limit + " bytes; the option streamLimit raises it",
                searched);
    }
}
