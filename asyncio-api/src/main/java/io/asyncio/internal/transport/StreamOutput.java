package io.asyncio.internal.transport;

import io.asyncio.internal.transport.AbstractTransport.State;
import java.util.Arrays;
import java.util.Objects;

/** Takes the writes of a {@link StreamTransport}, and keeps them and the end of the stream in order for its wire. */
final class StreamOutput {
    /** From this size, a write is worth a send of its own, which spares it a copy. */
    private static final int LARGE_WRITE = 16 * 1024;

    private final StreamTransport transport;
    private final Wire wire;
    private final Outbox outbox;
    private Eof eof = Eof.NOT_YET;
    private boolean listedAsWriter;

    StreamOutput(StreamTransport transport, Wire wire) {
        this.transport = transport;
        this.wire = wire;
        this.outbox = new Outbox(transport.io.blocks);
    }

    void write(byte[] data, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.length);
        if (!admitWrite(length)) {
            return;
        }
        if (wire.keepsBoundaries()) {
            outbox.add(new Outbox.Message(Arrays.copyOfRange(data, offset, offset + length)));
        } else if (length >= LARGE_WRITE) {
            writeLarge(data, offset, length);
        } else {
            outbox.add(data, offset, length);
        }
        afterWrite();
    }

    void write(Outbox.Parcel parcel) {
        boolean admitted = false;
        try {
            admitted = admitWrite(parcel.size());
        } finally {
            if (!admitted) {
                parcel.discard();
            }
        }
        if (admitted) {
            outbox.add(parcel);
            afterWrite();
        }
    }

    void checkWritable() {
        transport.scheduler.checkThread("Transport.write");
        transport.checkNoInterlude("write to");
        if (eof != Eof.NOT_YET) {
            throw new IllegalStateException("Cannot write to " + transport + " after writeEof()");
        }
        if (wire.isPipe() && !transport.canWriteEof()) {
            throw new UnsupportedOperationException("Cannot write to " + transport + ", which is only for reading");
        }
    }

    private boolean admitWrite(long length) {
        checkWritable();
        if (length == 0) {
            return false;
        }
        if (!transport.takesOutput() || (wire.isPipe() && transport.isClosing())) {
            transport.noteDroppedWrite();
            return false;
        }
        transport.written += length;
        return true;
    }

    private void writeLarge(byte[] data, int offset, int length) {
        int end = offset + length;
        int[] next = {offset};
        if (outbox.isEmpty() && wire.inFlight() == 0) {
            transport.scheduler.onLoop(() -> {
                while (next[0] < end && transport.takesOutput() && wire.inFlight() == 0) {
                    int count = Math.min(end - next[0], Wire.MAX_CHUNK);
                    wire.send(data, next[0], count);
                    next[0] += count;
                }
            });
        }
        // In steps, so that the budget can refuse a huge write before its copy exhausts the heap.
        while (next[0] < end && transport.takesOutput()) {
            int count = Math.min(end - next[0], 4 * Wire.MAX_CHUNK);
            outbox.add(data, next[0], count);
            next[0] += count;
            transport.updateBacklog();
        }
    }

    private void afterWrite() {
        if (!listedAsWriter && transport.takesOutput() && !wire.isPipe()) {
            listedAsWriter = true;
            transport.io.writers.add(transport);
        }
        transport.syncSoon();
        transport.checkHighMark();
    }

    void writeEof() {
        transport.scheduler.checkThread("Transport.writeEof");
        if (!transport.canWriteEof()) {
            throw new UnsupportedOperationException(
                    "Cannot half-close " + transport + "; ask canWriteEof() first, and otherwise close()");
        }
        if (wire.isPipe()) {
            transport.close();
        } else if (transport.state == State.OPEN && eof == Eof.NOT_YET) {
            eof = Eof.WAITING;
            transport.syncSoon();
        }
    }

    boolean hasEof() {
        return eof != Eof.NOT_YET;
    }

    boolean isEofWaiting() {
        return eof == Eof.WAITING;
    }

    boolean isEmpty() {
        return outbox.isEmpty();
    }

    long size() {
        return outbox.size();
    }

    long overhead() {
        return outbox.overhead();
    }

    /** Gives an idle wire the next bytes or, after the last, the end of the stream. */
    void sendNext() {
        if (outbox.isEmpty()) {
            eof = Eof.PASSED_ON;
            wire.shutdownOutput();
        } else {
            wire.send(outbox);
        }
    }

    /** Gives the wire all the bytes, though some are in flight. */
    void handOver() {
        listedAsWriter = false;
        transport.io.writers.remove(transport);
        while (transport.takesOutput() && !outbox.isEmpty()) {
            wire.send(outbox);
        }
    }

    void discard() {
        transport.io.writers.remove(transport);
        outbox.discard();
    }
}
