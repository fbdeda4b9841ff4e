package io.asyncio.internal.transport;

import io.asyncio.TimerHandle;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Transport} over a {@link Wire}. {@link StreamInput} and {@link StreamOutput} move the bytes. This has what
 * concerns both directions: interludes, failure and the end.
 */
public final class StreamTransport extends AbstractTransport<Protocol> implements Transport {
    /** After a failed send, input is read for no longer and no further than a socket's buffer could explain. */
    private static final Duration LAST_INPUT_WAIT = Duration.ofSeconds(1);

    private static final long LAST_INPUT_LIMIT = 16 << 20;

    private final Wire wire;
    private final StreamInput input;
    private final StreamOutput output;
    private boolean wireEnded;
    private @Nullable Throwable failure;
    private @Nullable TimerHandle lastInputTimer;
    private @Nullable Interlude interlude;

    /** The wire will call {@link #readComplete}, so what the protocol asks for needs no place in the loop's queue. */
    private boolean inRead;

    private boolean syncAfterRead;

    private StreamTransport(LoopIo io, Wire wire, Protocol protocol, TransportSettings settings) {
        super(io, protocol, settings);
        this.wire = wire;
        this.input = new StreamInput(this, wire);
        this.output = new StreamOutput(this, wire);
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
        output.write(data, offset, length);
    }

    /** Queues output that only this transport's wire understands. It is discarded if it cannot be queued. */
    public void write(Outbox.Parcel parcel) {
        output.write(parcel);
    }

    @Override
    public void writeEof() {
        if (interlude != null && !interlude.allowsEof()) {
            checkNoInterlude("half-close");
        }
        output.writeEof();
    }

    /** Throws what a write would, for output that enters the wire before this transport is told of it. */
    public void checkWritable() {
        output.checkWritable();
    }

    @Override
    public boolean canWriteEof() {
        return wire.canShutdownOutput();
    }

    @Override
    public long writeBufferSize() {
        return takesOutput() ? output.size() + wire.inFlight() : 0;
    }

    @Override
    long overhead() {
        return output.overhead() - (interlude == null ? 0 : interlude.bytesOnDisk());
    }

    @Override
    boolean canPush() {
        return wire.inFlight() == 0
                && (!output.isEmpty() || (interlude != null ? interlude.isReady() : output.isEofWaiting()));
    }

    @Override
    void push() {
        while (takesOutput() && canPush()) {
            if (output.isEmpty() && interlude != null) {
                interlude.proceed();
                return;
            }
            output.sendNext();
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
        output.discard();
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
        if (ours.output.hasEof() || (ours.wire.isPipe() && !ours.canWriteEof())) {
            throw new IllegalStateException("Cannot call " + method + " on " + ours + ", whose output has ended");
        }
        return ours;
    }

    void checkNoInterlude(String what) {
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
            input.noteDropped();
        } else if (mayDeliverNow()) {
            int readyBefore = scheduler.readyCount();
            inRead = true;
            try {
                input.deliver(chunk);
            } finally {
                inRead = false;
            }
            noteDelivery(readyBefore);
            deliverSoon();
        } else {
            input.hold(chunk);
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
        } else if (!input.hasEof() && !wireEnded) {
            input.holdEof();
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
        } else if (state == State.FAILING && readingPaused && (input.size() == 0 || isWritingPaused())) {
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
        if (wireEnded || input.hasEof()) {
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
                || (state == State.FAILING && input.size() < LAST_INPUT_LIMIT)
                || super.wantsInput();
    }

    @Override
    boolean holdsEnough() {
        return input.size() >= Wire.MAX_CHUNK;
    }

    @Override
    boolean hasHeld() {
        return input.hasHeld() || wireEnded;
    }

    @Override
    void deliverHeld() {
        if (input.hasHeld()) {
            input.deliverHeld();
        } else {
            end(Ending.ABORT, failure);
        }
    }

    /** Takes the input that arrived and was not delivered: the protocol was paused, or the transport has ended. */
    public List<byte[]> takeUndelivered() {
        return input.takeUndelivered();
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
        output.handOver();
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
            case CLOSE -> wire.close(input.leavesUnread());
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
