package io.asyncio.internal.transport;

import io.asyncio.TimerHandle;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Transport} over a {@link Wire}. */
public final class StreamTransport extends AbstractTransport<Protocol> implements Transport {
    /** From this size, a write is worth a send of its own, which spares it a copy. */
    private static final int LARGE_WRITE = 16 * 1024;

    /** After a failed send, input is read for no longer and no further than a socket's buffer could explain. */
    private static final Duration LAST_INPUT_WAIT = Duration.ofSeconds(1);

    private static final long LAST_INPUT_LIMIT = 16 << 20;

    private enum Eof {
        NOT_YET,
        WAITING,
        PASSED_ON
    }

    private final Wire wire;
    private final Outbox outbox;
    private final Inbox inbox = new Inbox();
    private Eof inputEof = Eof.NOT_YET;
    private Eof outputEof = Eof.NOT_YET;
    private boolean wireEnded;
    private boolean inputDropped;
    private @Nullable Throwable failure;
    private @Nullable TimerHandle lastInputTimer;
    private @Nullable Interlude interlude;

    /** The wire will call {@link #readComplete}, so what the protocol asks for needs no place in the loop's queue. */
    private boolean inRead;

    private boolean syncAfterRead;
    private boolean listedAsWriter;

    /** The chunk that a {@link BufferedProtocol} is being given, piece by piece. */
    private @Nullable Chunk filling;

    private StreamTransport(LoopIo io, Wire wire, Protocol protocol, TransportSettings settings) {
        super(io, protocol, settings);
        this.wire = wire;
        this.outbox = new Outbox(io.blocks);
    }

    /** On the loop's thread: calls {@code connectionMade}. Input waits for {@link #startReading}. */
    public static StreamTransport open(LoopIo io, Wire wire, Protocol protocol, TransportSettings settings) {
        StreamTransport transport = new StreamTransport(io, wire, protocol, settings);
        wire.attach(transport);
        if (wire.sslSession() != null) {
            transport.useTlsMarks();
        }
        transport.open(target -> target.connectionMade(transport));
        return transport;
    }

    @Override
    public Wire wire() {
        return wire;
    }

    // Output

    @Override
    public void write(byte[] data, int offset, int length) {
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

    /** Queues output that only this transport's wire understands. It is discarded if it cannot be queued. */
    public void write(Outbox.Parcel parcel) {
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

    private boolean admitWrite(long length) {
        scheduler.checkThread("Transport.write");
        checkNoInterlude("write to");
        if (outputEof != Eof.NOT_YET) {
            throw new IllegalStateException("Cannot write to " + this + " after writeEof()");
        }
        if (wire.isPipe() && !canWriteEof()) {
            throw new UnsupportedOperationException("Cannot write to " + this + ", which is only for reading");
        }
        if (length == 0) {
            return false;
        }
        if (!takesOutput() || (wire.isPipe() && isClosing())) {
            noteDroppedWrite();
            return false;
        }
        written += length;
        return true;
    }

    private void writeLarge(byte[] data, int offset, int length) {
        int end = offset + length;
        int[] next = {offset};
        if (outbox.isEmpty() && wire.inFlight() == 0) {
            scheduler.onLoop(() -> {
                while (next[0] < end && takesOutput() && wire.inFlight() == 0) {
                    int count = Math.min(end - next[0], Wire.MAX_CHUNK);
                    wire.send(data, next[0], count);
                    next[0] += count;
                }
            });
        }
        // In steps, so that the budget can refuse a huge write before its copy exhausts the heap.
        while (next[0] < end && takesOutput()) {
            int count = Math.min(end - next[0], 4 * Wire.MAX_CHUNK);
            outbox.add(data, next[0], count);
            next[0] += count;
            updateBacklog();
        }
    }

    private void afterWrite() {
        if (!listedAsWriter && takesOutput() && !wire.isPipe()) {
            listedAsWriter = true;
            io.writers.add(this);
        }
        syncSoon();
        checkHighMark();
    }

    @Override
    public void writeEof() {
        scheduler.checkThread("Transport.writeEof");
        if (!canWriteEof()) {
            throw new UnsupportedOperationException(
                    "Cannot half-close " + this + "; ask canWriteEof() first, and otherwise close()");
        }
        if (wire.isPipe()) {
            close();
        } else if (state == State.OPEN && outputEof == Eof.NOT_YET) {
            outputEof = Eof.WAITING;
            syncSoon();
        }
    }

    public boolean hasWrittenEof() {
        return outputEof != Eof.NOT_YET;
    }

    @Override
    public boolean canWriteEof() {
        return wire.canShutdownOutput();
    }

    @Override
    public long writeBufferSize() {
        return takesOutput() ? outbox.size() + wire.inFlight() : 0;
    }

    @Override
    long overhead() {
        return outbox.overhead() - (interlude == null ? 0 : interlude.bytesOnDisk());
    }

    @Override
    boolean canPush() {
        return wire.inFlight() == 0
                && (!outbox.isEmpty() || (interlude != null ? interlude.isReady() : outputEof == Eof.WAITING));
    }

    @Override
    void push() {
        while (takesOutput() && canPush()) {
            if (outbox.isEmpty() && interlude != null) {
                interlude.proceed();
                return;
            } else if (outbox.isEmpty()) {
                outputEof = Eof.PASSED_ON;
                wire.shutdownOutput();
            } else {
                wire.send(outbox);
            }
        }
    }

    @Override
    boolean isFlushed() {
        return super.isFlushed() && wire.finishOutput();
    }

    @Override
    void retrySend() {
        wire.retrySend();
    }

    @Override
    void discardOutput() {
        io.writers.remove(this);
        outbox.discard();
    }

    @Override
    void syncSoon() {
        if (inRead) {
            syncAfterRead = true;
        } else {
            super.syncSoon();
        }
    }

    // TLS and files

    /** {@code given}, if {@code method} may begin an {@link Interlude} on it. */
    static StreamTransport readyFor(String method, LoopIo io, Transport given) {
        io.scheduler().checkThread("EventLoop." + method);
        if (!(given instanceof StreamTransport ours) || ours.scheduler != io.scheduler()) {
            throw new IllegalArgumentException(method + " needs a transport that " + io.loop() + " made, not " + given);
        }
        ours.checkNoInterlude("call " + method + " on");
        if (ours.outputEof != Eof.NOT_YET || (ours.wire.isPipe() && !ours.canWriteEof())) {
            throw new IllegalStateException("Cannot call " + method + " on " + ours + ", whose output has ended");
        }
        return ours;
    }

    private void checkNoInterlude(String what) {
        if (interlude != null) {
            throw new IllegalStateException(
                    "Cannot " + what + " " + this + " during " + interlude + "; await that first");
        }
    }

    void beginInterlude(Interlude begun) {
        interlude = begun;
        syncSoon();
    }

    void endInterlude() {
        interlude = null;
        deliverSoon();
        syncSoon();
    }

    private void cutInterlude(@Nullable Throwable cause) {
        Interlude cut = interlude;
        interlude = null;
        if (cut != null) {
            cut.cutShort(cause);
        }
    }

    @Override
    boolean isInputHeld() {
        return interlude != null;
    }

    /** Marks that the user chose stay. */
    void useTlsMarks() {
        if (writeBufferLimits().equals(WriteBufferLimits.DEFAULT)) {
            setWriteBufferLimits(WriteBufferLimits.TLS);
        }
    }

    /** How long a closing wire may wait for its peer. */
    public Duration stallTimeout() {
        return settings.stallTimeout();
    }

    // What the wire calls

    /** Input arrived. The wire calls {@link #readComplete} after the last chunk of a batch. */
    public void received(Chunk chunk) {
        if (state != State.OPEN && state != State.FAILING) {
            inputDropped = true;
        } else if (mayDeliverNow()) {
            int readyBefore = scheduler.readyCount();
            inRead = true;
            try {
                deliver(chunk);
            } finally {
                inRead = false;
            }
            noteDelivery(readyBefore);
            deliverSoon();
        } else {
            inbox.add(chunk);
            deliverSoon();
            syncSoon();
        }
    }

    /** The batch of input is over, so the replies to it leave now. */
    public void readComplete() {
        if (syncAfterRead) {
            syncAfterRead = false;
            if (scheduler.isBetweenCallbacks()) {
                sync();
            } else {
                syncSoon();
            }
        }
    }

    /** For a wire whose {@link #readComplete} may not come in this pass, or at all. */
    public void readMayBeComplete() {
        if (syncAfterRead) {
            super.syncSoon();
        }
    }

    /** The peer ended its output in good order. */
    public void eofReceived() {
        if (state == State.FAILING) {
            // The failed send took the socket's error, which leaves an end of stream that the peer never sent.
            wireEnded(null);
        } else if (inputEof == Eof.NOT_YET && !wireEnded) {
            inputEof = Eof.WAITING;
            deliverSoon();
        }
    }

    /** Nothing more will come from the wire, and nothing more can be sent. */
    public void wireEnded(@Nullable Throwable cause) {
        wireEnded = true;
        failure = failure != null ? failure : cause;
        long unsent = writeBufferSize();
        if (unsent > 0) {
            sendFailed(new SocketException("The connection was closed with " + unsent + " bytes unsent"));
        } else if (state == State.FAILING && readingPaused && (inbox.isEmpty() || isWritingPaused())) {
            // A protocol that is waiting to write may never read again.
            end(Ending.ABORT, failure);
        } else {
            deliverSoon();
        }
    }

    /** Output was lost. Input that came before is still read, for it may be the reply that explains why. */
    public void sendFailed(Throwable cause) {
        if (!takesOutput()) {
            return;
        }
        failure = failure != null ? failure : cause;
        if (state == State.CLOSING) {
            end(Ending.RESET, failure);
            return;
        }
        cutInterlude(failure);
        stopOutput(State.FAILING);
        lastInputTimer = io.loop().callLater(LAST_INPUT_WAIT, this::lastInputIsOverdue);
        if (wireEnded || inputEof != Eof.NOT_YET) {
            wireEnded(null);
        } else {
            syncSoon();
        }
    }

    private void lastInputIsOverdue() {
        if (readingPaused) {
            end(Ending.RESET, failure);
        } else {
            // Again, since the protocol may pause before it has had all that is held.
            lastInputTimer = io.loop().callLater(LAST_INPUT_WAIT, this::lastInputIsOverdue);
            wireEnded(null);
        }
    }

    // Input

    @Override
    boolean wantsInput() {
        // A closing connection reads and drops, or a peer that writes before it reads would never take the flush.
        return state == State.CLOSING
                || (state == State.FAILING && inbox.size() < LAST_INPUT_LIMIT)
                || super.wantsInput();
    }

    @Override
    boolean holdsEnough() {
        return inbox.size() >= Wire.MAX_CHUNK;
    }

    @Override
    boolean hasHeld() {
        return !inbox.isEmpty() || inputEof == Eof.WAITING || wireEnded;
    }

    @Override
    void deliverHeld() {
        if (!inbox.isEmpty()) {
            deliver(inbox.take(!wire.keepsBoundaries()));
        } else if (inputEof == Eof.WAITING) {
            inputEof = Eof.PASSED_ON;
            call("eofReceived", this::passOnEof);
        } else {
            end(Ending.ABORT, failure);
        }
    }

    private void deliver(Chunk chunk) {
        Protocol target = protocol;
        Variables previous = enter();
        try {
            if (target instanceof BufferedProtocol buffered) {
                filling = chunk;
                fill(buffered, chunk);
            } else {
                chunk.deliverTo(target);
            }
        } catch (Throwable thrown) {
            callbackFailed(
                    target, target instanceof BufferedProtocol ? "getBuffer or bufferUpdated" : "dataReceived", thrown);
        } finally {
            filling = null;
            scheduler.exit(previous);
        }
    }

    private void fill(BufferedProtocol target, Chunk chunk) throws Exception {
        int readyBefore = scheduler.readyCount();
        do {
            ByteBuffer buffer = bufferOf(target);
            int count = Math.min(buffer.remaining(), chunk.remaining());
            chunk.moveTo(buffer, count);
            target.bufferUpdated(count);
        } while (chunk.remaining() > 0 && protocol == target && mayDeliver() && scheduler.readyCount() == readyBefore);
        if (chunk.remaining() > 0) {
            inbox.putBack(chunk);
            syncSoon();
        }
    }

    private static ByteBuffer bufferOf(BufferedProtocol target) throws Exception {
        ByteBuffer buffer = target.getBuffer(-1);
        if (!buffer.hasRemaining()) {
            throw new IllegalStateException(
                    "getBuffer returned " + buffer + ", which has no room; clear or compact it");
        }
        return buffer;
    }

    private void passOnEof(Protocol target) throws Exception {
        if (target instanceof BufferedProtocol buffered) {
            bufferOf(buffered);
        }
        if (!target.eofReceived() || wire.isPipe()) {
            close();
        }
    }

    /** Takes the input that arrived and was not delivered: the protocol was paused, or the transport has ended. */
    public List<byte[]> takeUndelivered() {
        if (filling != null && filling.remaining() > 0) {
            inbox.putBack(new ArrayChunk(filling.takeAll()));
        }
        return inbox.takeAll();
    }

    // Ending

    @Override
    public void close() {
        super.close();
        if (state == State.FAILING) {
            end(Ending.RESET, failure);
        }
    }

    /** On the loop's thread: gives the wire all the output, ends this transport, and leaves the wire open. */
    public void leave() {
        handOverOutput();
        end(Ending.LEAVE, null);
    }

    /** On the loop's thread: gives the wire all the output, though some is in flight. */
    void handOverOutput() {
        listedAsWriter = false;
        io.writers.remove(this);
        while (takesOutput() && !outbox.isEmpty()) {
            wire.send(outbox);
        }
        syncSoon();
    }

    @Override
    void afterCallbackFailure(Throwable thrown) {
        trySend();
        end(Ending.ABORT, thrown);
    }

    @Override
    void end(Ending how, @Nullable Throwable cause) {
        if (lastInputTimer != null) {
            lastInputTimer.cancel();
        }
        boolean cut = state == State.FAILING || (interlude != null && interlude.isPartlySent());
        cutInterlude(cause != null ? cause : failure);
        // After a failed send, the peer must not take what it has for the whole.
        super.end(cut && how != Ending.LEAVE ? Ending.RESET : how, cause != null ? cause : failure);
    }

    @Override
    void release(Ending how) {
        switch (how) {
            case CLOSE -> wire.close(inputDropped || !inbox.isEmpty());
            case ABORT -> wire.abort();
            case RESET -> wire.reset();
            case LEAVE -> {}
        }
    }

    @Override
    public String toString() {
        return wire.isPipe() ? wire.toString() : super.toString();
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return wire.localAddress();
    }

    @Override
    public @Nullable SocketAddress remoteAddress() {
        return wire.remoteAddress();
    }

    @Override
    public @Nullable SSLSession sslSession() {
        return wire.sslSession();
    }

    @Override
    public @Nullable String applicationProtocol() {
        return wire.applicationProtocol();
    }
}
