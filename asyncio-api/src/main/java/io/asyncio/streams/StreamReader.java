package io.asyncio.streams;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.asyncio.internal.runtime.LoopBinding;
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
 * than arrived before it. The transport is paused while more than twice the limit is buffered.
 */
public final class StreamReader {
    private static final int READ_ALL_LIMIT = 64 << 20;
    private static final byte NEWLINE = '\n';

    private final LoopBinding binding = new LoopBinding();
    private final ReadBuffer buffer = new ReadBuffer();
    private final int limit;

    /** Counts the bytes read, so that a waiting search notices if another task took some from under it. */
    private long taken;

    private boolean eof;
    private boolean skippingLine;
    private boolean paused;
    private @Nullable Throwable exception;
    private @Nullable BaseTransport transport;
    private @Nullable Future<@Nullable Void> waiter;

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
            if (!awaitMore("read")) {
                return null;
            }
        }
        return take(Math.min(most, buffer.size()));
    }

    /**
     * Suspends until it has {@code count} bytes. Memory is taken only as they arrive. A cancellation loses nothing.
     *
     * @throws IncompleteReadException if the stream ends first
     */
    public byte[] readExactly(int count) throws IOException {
        binding.checkInTask("StreamReader.readExactly");
        if (count < 0) {
            throw new IllegalArgumentException("readExactly needs a count of 0 or more, not " + count);
        }
        while (buffer.size() < count) {
            if (!awaitMore("readExactly")) {
                throw new IncompleteReadException(take(buffer.size()), count);
            }
        }
        return take(count);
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
        bufferAll(most);
        return take(buffer.size());
    }

    /**
     * Suspends as {@link #readAll(int)} does, but leaves the bytes for {@link #readBuffered}. Code that needs the whole
     * of several streams can so be cancelled between them and lose nothing.
     */
    public void bufferAll(int most) throws IOException {
        binding.checkInTask("StreamReader.bufferAll");
        do {
            if (buffer.size() > most) {
                throw new LimitOverrunException(
                        "The stream is longer than the " + most + " bytes that readAll takes;"
                                + " pass readAll a larger limit, or read in pieces",
                        buffer.size());
            }
        } while (awaitMore("readAll"));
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
                resumeIfDrained();
                throw overrun("A line", searched);
            }
            if (newline >= 0) {
                return take(newline + 1);
            }
            long takenBefore = taken;
            if (!awaitMore("readLine")) {
                return buffer.size() == 0 ? null : take(buffer.size());
            }
            searched = taken == takenBefore ? searched : 0;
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
                return take(matchEnd);
            }
            long takenBefore = taken;
            if (!awaitMore("readUntil")) {
                throw new IncompleteReadException(take(buffer.size()), -1);
            }
            searched = taken == takenBefore ? searched : 0;
        }
    }

    /** Takes whatever is buffered, perhaps nothing, without suspending. A callback may call it. */
    public byte[] readBuffered() {
        binding.check("StreamReader.readBuffered");
        return take(buffer.size());
    }

    /** Whether the stream has ended and every byte has been read. */
    public boolean atEof() {
        return eof && buffer.size() == 0;
    }

    /** What the connection failed with, or null. */
    public @Nullable Throwable exception() {
        return exception;
    }

    /** Adds a copy of {@code data} to the stream. */
    public void feedData(byte[] data) {
        binding.check("StreamReader.feedData");
        adopt(data.clone());
    }

    /** Ends the stream. */
    public void feedEof() {
        binding.check("StreamReader.feedEof");
        eof |= exception == null;
        wake();
    }

    /** Ends the stream with a failure, which reads throw once they have used up what was fed before. */
    public void setException(Throwable failure) {
        binding.check("StreamReader.setException");
        exception = Objects.requireNonNull(failure, "failure");
        wake();
    }

    /** Names the transport to pause and resume as the buffer fills and empties. */
    public void setTransport(BaseTransport transport) {
        binding.check("StreamReader.setTransport");
        this.transport = transport;
    }

    void adopt(byte[] data) {
        if (eof) {
            throw new IllegalStateException("Cannot feed " + data.length + " bytes to a StreamReader after feedEof()");
        }
        if (data.length == 0) {
            return;
        }
        buffer.add(data);
        if (skippingLine) {
            skipLine();
        }
        wake();
        if (transport != null && !paused && buffer.size() > 2L * limit) {
            paused = true;
            transport.pauseReading();
        }
    }

    private void skipLine() {
        int newline = buffer.indexOf(NEWLINE, 0);
        skippingLine = newline < 0;
        int count = skippingLine ? buffer.size() : newline + 1;
        buffer.skip(count);
        taken += count;
    }

    private LimitOverrunException overrun(String subject, int searched) {
        return new LimitOverrunException(
                subject + " is longer than the limit of " + limit + " bytes; the option streamLimit raises it",
                searched);
    }

    private byte[] take(int count) {
        byte[] bytes = buffer.take(count);
        taken += count;
        resumeIfDrained();
        return bytes;
    }

    private void resumeIfDrained() {
        if (paused && buffer.size() <= limit) {
            resume();
        }
    }

    private void resume() {
        paused = false;
        Objects.requireNonNull(transport).resumeReading();
    }

    /** Suspends until something happens to the stream. Returns false instead if it has ended. */
    private boolean awaitMore(String method) throws IOException {
        if (eof) {
            return false;
        }
        if (exception != null) {
            throw StreamFailures.asIo(exception);
        }
        if (waiter != null) {
            throw new IllegalStateException(
                    method + " was called while another task is waiting in this StreamReader; let one task read");
        }
        if (paused) {
            resume();
        }
        Future<@Nullable Void> mine = Asyncio.getRunningLoop().createFuture();
        waiter = mine;
        try {
            mine.join();
        } finally {
            if (waiter == mine) {
                waiter = null;
            }
        }
        return true;
    }

    private void wake() {
        if (waiter != null) {
            waiter.trySetResult(null);
            waiter = null;
        }
    }
}
