package io.asyncio.internal.transport;

import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.net.Transport;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stretch of a file, one piece at a time, so that memory does not grow with its length. Only the loop's thread
 * touches the file: a task's thread may have been interrupted, and the JDK would then close it.
 */
public final class FileSending extends Operation<Long> implements Interlude {
    private static final int PIECES_PER_TURN = 4;
    private static final int COPIED_PIECE = 64 * 1024;

    private final StreamTransport transport;
    private final Wire wire;
    private final FileChannel file;
    private final long offset;
    private final long most;
    private long handedOver;
    private long largestSize;
    private boolean turnAwaited;
    private boolean over;
    private @Nullable ByteBuffer buffer;

    private FileSending(StreamTransport transport, FileChannel file, long offset, long most) {
        this.transport = transport;
        this.wire = transport.wire();
        this.file = Objects.requireNonNull(file, "file");
        this.offset = offset;
        this.most = most;
    }

    public static Operation<Long> start(
            Scheduler scheduler, Transport given, FileChannel file, long offset, long count) {
        StreamTransport transport = StreamTransport.readyFor("sendFile", scheduler, given);
        if (offset < 0 || count < 0) {
            throw new IllegalArgumentException(
                    "sendFile needs an offset and a count of 0 or more, not " + offset + " and " + count);
        }
        FileSending sending = new FileSending(transport, file, offset, Math.min(count, Long.MAX_VALUE - offset));
        if (transport.isClosing()) {
            sending.completeExceptionally(new SocketException("Cannot send a file on " + transport + ": it is closed"));
        } else {
            transport.setInterlude(sending);
            sending.whenDone((sent, failure) -> scheduler.soon(sending::stopIfCancelled));
        }
        return sending;
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    public void proceed() {
        stopIfCancelled();
        if (turnAwaited) {
            return;
        }
        try {
            for (int pieces = 0; !over && wire.inFlight() == 0; pieces++) {
                if (pieces == PIECES_PER_TURN) {
                    awaitTurn();
                    return;
                }
                if (!sendPiece()) {
                    file.position(offset + handedOver);
                    over = true;
                    complete(handedOver);
                    transport.setInterlude(null);
                }
            }
        } catch (IOException | RuntimeException cause) {
            stop(new IOException("Cannot read the file for " + transport + ": " + cause, cause));
        }
    }

    /** A peer that keeps up must not have the loop to itself. */
    private void awaitTurn() {
        turnAwaited = true;
        transport.scheduler.soon(() -> {
            turnAwaited = false;
            transport.syncSoon();
        });
    }

    /** Returns false at the end of the stretch, or of the file. */
    private boolean sendPiece() throws IOException {
        long position = offset + handedOver;
        int wanted = (int) Math.min(most - handedOver, Wire.MAX_CHUNK);
        long size = file.size();
        if (wanted > 0 && size <= position && position < largestSize) {
            throw new EOFException("it has shrunk from " + largestSize + " to " + size + " bytes");
        }
        largestSize = Math.max(largestSize, size);
        int present = (int) Math.max(0, Math.min(wanted, size - position));
        if (present > 0 && wire.takesFile(file)) {
            if (handedOver == 0) {
                // A file that cannot be read would otherwise show as a failure of the connection.
                file.read(ByteBuffer.allocate(1), position);
            }
            count(present);
            wire.send(file, position, present);
            return true;
        }
        // Also past the size, which is 0 for the files that the system makes up as they are read.
        ByteBuffer piece = buffer != null ? buffer : ByteBuffer.allocate(COPIED_PIECE);
        buffer = piece;
        int read = file.read(piece.clear().limit(Math.min(wanted, COPIED_PIECE)), position);
        if (read > 0) {
            count(read);
            wire.send(ByteBuffer.wrap(piece.array(), 0, read));
        }
        return read > 0;
    }

    private void count(int bytes) {
        handedOver += bytes;
        transport.written += bytes;
    }

    private void stopIfCancelled() {
        if (isCancelled() && !over) {
            stop(new SocketException("sendFile on " + transport + " was cancelled part-way"));
        }
    }

    private void stop(IOException failure) {
        if (isPartlySent()) {
            transport.end(Ending.CUT, failure);
        } else {
            over = true;
            completeExceptionally(failure);
            transport.setInterlude(null);
        }
    }

    @Override
    public boolean cutShort(@Nullable Throwable cause) {
        over = true;
        return completeExceptionally(
                cause != null ? cause : new SocketException("Cannot send a file on " + transport + ": it was aborted"));
    }

    @Override
    public boolean isPartlySent() {
        return handedOver > 0;
    }

    @Override
    public String toString() {
        return "sendFile";
    }
}
