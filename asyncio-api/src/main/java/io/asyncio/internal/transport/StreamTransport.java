package io.asyncio.internal.transport;

import io.asyncio.internal.backend.ArrayChunk;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.BlockPool;
import io.asyncio.internal.backend.Chunk;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.Outbox;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.net.BufferedProtocol;
import io.asyncio.net.Protocol;
import io.asyncio.net.Transport;
import io.asyncio.net.WriteBufferLimits;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Transport} over a {@link Wire}. It has the {@link Outbound}, and knows an end from a cut. */
public final class StreamTransport extends AbstractTransport<Protocol> implements Transport {
    /** From this size, a write is worth a send of its own, which spares it a copy. */
    private static final int LARGE_WRITE = 16 * 1024;

    /** After a failed send, input is read for no longer and no further than a socket's buffer could explain. */
    private static final Duration LAST_INPUT_WAIT = Duration.ofSeconds(1);

    private static final long LAST_INPUT_LIMIT = 16 << 20;

    private final Wire wire;
    private final Writers writers;
    private final Outbound outbound;

    /** The pass of the last write, or -1 while this is not among the {@link #writers}. */
    private long lastWritePass = -1;

    /** Its neighbours among them. */
    @Nullable
    StreamTransport earlierWriter;

    @Nullable
    StreamTransport laterWriter;

    private @Nullable TaskThread lastWriter;
    private boolean underTls;
    private boolean lostInSending;
    private @Nullable Timer lastInputTimer;
    private @Nullable Interlude interlude;

    private @Nullable OnlyQueues messages;

    /** The protocol that feeds the {@link #holder}. */
    private @Nullable Protocol feeder;

    /** The chunk that a {@link BufferedProtocol} is being given, piece by piece. */
    private @Nullable Chunk filling;

    /** On the loop's thread, before the wire can have input. */
    public StreamTransport(Scheduler scheduler, Wire wire, TransportSettings settings) {
        super(scheduler, settings);
        this.wire = wire;
        this.writers = Writers.of(scheduler);
        this.outbound = new Outbound(wire, BlockPool.of(scheduler));
        wire.attach(this);
    }

    /** On the loop's thread: calls {@code connectionMade}. Input waits for {@link #startReading}. */
    public void open(Protocol first) {
        if (wire.sslSession() != null) {
            adaptToTls();
        }
        open(first, target -> target.connectionMade(this));
    }

    @Override
    public Wire wire() {
        return wire;
    }

    // Output

    @Override
    public void write(byte[] data, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.length);
        if (isLarge(length) || wire.keepsBoundaries()) {
            write(ByteBuffer.wrap(data, offset, length));
        } else if (admitWrite(length)) {
            outbound.add(data, offset, length);
            written += length;
            afterWrite();
        }
    }

    @Override
    public void write(ByteBuffer data) {
        int length = data.remaining();
        if (admitWrite(length)) {
            if (wire.keepsBoundaries()) {
                outbound.add(new Outbox.Frame(Chunk.bytesOf(data)));
                written += length;
            } else if (!isLarge(length) || !outbound.isEmpty() || wire.inFlight() > 0) {
                enqueue(data);
            } else {
                sendAtOnce(data);
            }
            afterWrite();
        }
        data.position(data.limit());
    }

    /** A TLS record's worth is not, so that the replies to the records of one read leave together. */
    private boolean isLarge(int length) {
        return underTls ? length > LARGE_WRITE : length >= LARGE_WRITE;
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
            outbound.add(parcel);
            written += parcel.size();
            afterWrite();
        }
    }

    /** On the loop's thread, after {@link #checkWritable}: {@code encode} gives the wire a message, and its size. */
    public long writeEncoded(LongSupplier encode) {
        if (!outbound.isEmpty()) {
            handOverOutput();
        }
        long size = encode.getAsLong();
        written += size;
        afterWrite();
        return size;
    }

    /** Whether a write would be neither refused nor dropped, nor add to a backlog that is over its marks. */
    public boolean hasRoom() {
        return scheduler.isHeldHere()
                && phase == Phase.OPEN
                && interlude == null
                && !outbound.hasEnd()
                && wire.canWrite()
                && !isWritingPaused();
    }

    /** Whether nothing is in flight, and nothing is queued but parcels of a {@code kind} that is written only then. */
    public boolean isClearButFor(Class<? extends Outbox.Parcel> kind) {
        return wire.inFlight() == 0 && (outbound.isEmpty() || kind.isInstance(outbound.lastParcel()));
    }

    /** Throws what a write would. */
    public void checkWritable() {
        scheduler.checkThread("Transport.write");
        checkNoInterlude("write to");
        if (outbound.hasEnd()) {
            throw new IllegalStateException("Cannot write to " + this + " after writeEof()");
        }
        if (!wire.canWrite()) {
            throw new UnsupportedOperationException("Cannot write to " + this + ", which is only for reading");
        }
    }

    private boolean admitWrite(long length) {
        checkWritable();
        if (length == 0 && !wire.keepsBoundaries()) {
            return false;
        }
        if (phase != Phase.OPEN && !(phase == Phase.CLOSING && wire.canRead())) {
            noteDroppedWrite(length);
            if (wasEndedByPeer() && length > 0) {
                lostInSending = true;
                // A pipe's protocol has had no end of input to warn it.
                failure = failure == null && phase == Phase.ENDED && !wire.canRead() ? closedWith(length) : failure;
            }
            return false;
        }
        return true;
    }

    private void sendAtOnce(ByteBuffer data) {
        // If its memory has been freed, that is thrown to the writer here, before it could cost the connection.
        data.get(data.position());
        // A task's direct buffer may be confined to its thread.
        boolean copies = data.isDirect() && scheduler.runningTask() != null;
        while (data.hasRemaining() && phase.takesOutput() && wire.inFlight() == 0) {
            int count = Math.min(data.remaining(), Wire.MAX_CHUNK);
            ByteBuffer view = data.slice(data.position(), count);
            ByteBuffer piece = copies ? ByteBuffer.wrap(Chunk.bytesOf(view)) : view;
            scheduler.onLoop(() -> cutIfThrows(unused -> {
                written += count;
                wire.send(piece);
            }));
            data.position(data.position() + count);
        }
        enqueue(data);
    }

    /** In steps, so that the budget can refuse a huge write before its copy exhausts the heap. */
    private void enqueue(ByteBuffer data) {
        while (data.hasRemaining() && phase.takesOutput()) {
            int count = Math.min(data.remaining(), 4 * Wire.MAX_CHUNK);
            outbound.add(data, count);
            written += count;
            if (count >= LARGE_WRITE) {
                updateAccount();
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void afterWrite() {
        if (phase.takesOutput() && wire.canRead()) {
            if (lastWritePass < 0) {
                writers.add(this);
            }
            lastWritePass = scheduler.pass();
            if (lastWriter != scheduler.runningTask()) {
                lastWriter = scheduler.runningTask();
            }
        }
        syncSoon();
        checkHighMark();
    }

    @Override
    public void writeEof() {
        scheduler.checkThread("Transport.writeEof");
        if (interlude != null && !interlude.sharesWire()) {
            checkNoInterlude("half-close");
        }
        if (!canWriteEof()) {
            throw new UnsupportedOperationException(
                    "Cannot half-close " + this + "; ask canWriteEof() first, and otherwise close()");
        }
        if (!wire.canRead()) {
            close();
        } else if (phase == Phase.OPEN) {
            outbound.addEnd();
            syncSoon();
        }
    }

    @Override
    public boolean canWriteEof() {
        return wire.canShutdownOutput();
    }

    @Override
    public long writeBufferSize() {
        return phase.takesOutput() ? outbound.size() + wire.inFlight() : 0;
    }

    @Override
    long queuedFootprint() {
        return outbound.footprint();
    }

    @Override
    public boolean hasQueued() {
        return !outbound.isEmpty() || (interlude != null && interlude.isPartlySent());
    }

    @Override
    boolean canPush() {
        return wire.needsFlush()
                || (wire.inFlight() == 0
                        && (!outbound.isEmpty()
                                || (interlude != null ? interlude.isReady() : outbound.isEndWaiting())));
    }

    @Override
    void push() {
        cutIfThrows(StreamTransport::pushAll);
    }

    private void pushAll() {
        while (phase.takesOutput() && canPush()) {
            if (wire.needsFlush()) {
                wire.flush();
            } else if (outbound.isEmpty() && interlude != null) {
                interlude.proceed();
                return;
            } else {
                outbound.sendNext();
            }
        }
    }

    /** {@code sending} is given this transport, so that it need capture nothing, and makes no garbage. */
    private void cutIfThrows(Consumer<StreamTransport> sending) {
        try {
            sending.accept(this);
        } catch (RuntimeException | Error thrown) {
            // The stream now has a hole: there was no memory for a buffer, or an encoder refused a queued message. The
            // next sender must not take that for a refusal of its own.
            boolean refusal = thrown instanceof IllegalArgumentException;
            end(Ending.CUT, refusal ? new IOException(thrown.getMessage(), thrown) : thrown);
            report("Could not send on " + this, thrown);
        }
    }

    @Override
    boolean isFlushed() {
        return super.isFlushed() && wire.finishOutput();
    }

    /** How many jobs of this loop have been free to use any wire directly, and so to change its codecs. */
    public long directJobs() {
        return writers.directJobs;
    }

    /** Whether the last write was made by {@code task}, or in this pass. */
    @SuppressWarnings("ReferenceEquality")
    boolean wasJustWrittenBy(@Nullable TaskThread task) {
        return lastWritePass == scheduler.pass() || (task != null && task == lastWriter);
    }

    /** On the loop's thread: gives the wire all the output, though some is in flight. */
    void handOverOutput() {
        lastWritePass = -1;
        writers.remove(this);
        cutIfThrows(unused -> {
            wire.flush();
            while (phase.takesOutput() && !outbound.isEmpty()) {
                outbound.sendNext();
            }
        });
        syncSoon();
    }

    // TLS and files

    /** {@code given}, if {@code method} may begin an {@link Interlude} on it. */
    static StreamTransport readyFor(String method, Scheduler scheduler, Transport given) {
        if (!(given.unwrap(AbstractTransport.class) instanceof StreamTransport ours) || ours.scheduler != scheduler) {
            throw new IllegalArgumentException(method + " needs a transport that " + scheduler + " made, not " + given);
        }
        ours.checkNoInterlude("call " + method + " on");
        if (ours.outbound.hasEnd() || !ours.wire.canWrite()) {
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

    /** Null ends it. A stream's buffer does not answer its input, so that need not wait for a file. */
    @SuppressWarnings("ReferenceEquality")
    void setInterlude(@Nullable Interlude next) {
        interlude = next;
        hold(Inbound.Hold.INTERLUDE, next != null && !(next.sharesWire() && protocol == feeder));
        syncSoon();
    }

    /** It raises the water marks, unless the user has chosen them. */
    void adaptToTls() {
        underTls = true;
        if (writeBufferLimits().equals(WriteBufferLimits.DEFAULT)) {
            setWriteBufferLimits(WriteBufferLimits.TLS);
        }
    }

    // Input

    @Override
    public void feed(InputHolder buffer) {
        super.feed(buffer);
        feeder = protocol;
    }

    /** Names who takes the wire's {@link Message}s, whatever wraps the protocol: a wrapper passes on only bytes. */
    public void feedMessages(OnlyQueues taker) {
        messages = taker;
    }

    @Override
    @Nullable
    OnlyQueues queue() {
        return messages;
    }

    @Override
    boolean wantsInput() {
        return switch (phase) {
            // It reads and drops, or a peer that writes before it reads would never take the flush.
            case CLOSING -> true;
            case FAILING -> inbound.footprint() < LAST_INPUT_LIMIT;
            // Likewise, a peer that answers a file as it reads would stop taking it.
            default ->
                super.wantsInput()
                        || (interlude != null
                                && interlude.isPartlySent()
                                && !inbound.isHeldBy(Inbound.Hold.PAUSE)
                                && isWithinBudget());
        };
    }

    @Override
    boolean mergesInput() {
        return !wire.keepsBoundaries();
    }

    @Override
    void deliver(Arrival arrival) {
        Protocol target = protocol;
        try {
            Chunk chunk = (Chunk) arrival;
            if (target instanceof BufferedProtocol buffered) {
                filling = chunk;
                fill(buffered, chunk);
            } else {
                excuseDroppedWrites();
                if (holder == null || !holder.acceptFor(target, chunk)) {
                    chunk.deliverTo(target);
                }
            }
        } catch (Throwable thrown) {
            callbackFailed(
                    target, target instanceof BufferedProtocol ? "getBuffer or bufferUpdated" : "dataReceived", thrown);
        } finally {
            filling = null;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void fill(BufferedProtocol target, Chunk chunk) throws Exception {
        int readyBefore = scheduler.readyCount();
        do {
            ByteBuffer buffer = bufferOf(target);
            int count = Math.min(buffer.remaining(), chunk.remaining());
            buffer.put(chunk.take(count));
            excuseDroppedWrites();
            target.bufferUpdated(count);
        } while (chunk.remaining() > 0 && protocol == target && mayDeliver() && scheduler.readyCount() == readyBefore);
        if (chunk.remaining() > 0) {
            inbound.putBack(chunk);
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

    @Override
    void deliverEnd() {
        call("eofReceived", target -> {
            if (target instanceof BufferedProtocol buffered) {
                bufferOf(buffered);
            }
            if (!target.eofReceived() || !wire.canWrite()) {
                close();
            }
        });
    }

    @Override
    public List<Arrival> takeUndelivered() {
        if (filling != null && filling.remaining() > 0) {
            inbound.putBack(new ArrayChunk(filling.takeAll()));
        }
        return super.takeUndelivered();
    }

    // What the wire tells of the end

    @Override
    public void inputEnded(@Nullable IOException flaw) {
        // A closing transport has no reader to mislead, and may have a reply to finish.
        if (flaw != null && phase.takesInput()) {
            wireEnded(flaw);
            wire.end(Ending.CUT, false);
        } else if (phase == Phase.FAILING) {
            if (wire.provesEnd()) {
                inbound.addEnd();
            }
            wireEnded(null);
        } else if (!wireGone) {
            inbound.addEnd();
            deliverSoon();
        }
    }

    @Override
    public void wireEnded(@Nullable Throwable cause) {
        if (hasEnded()) {
            return;
        }
        wireGone = true;
        failure = failure != null ? failure : cause;
        if (messages != null) {
            // No more can come, and a task that waits for the end is not to receive its way there first.
            hold(Inbound.Hold.PAUSE, false);
        }
        long unsent = writeBufferSize();
        if (unsent > 0) {
            sendFailed(closedWith(unsent));
        } else if (phase == Phase.FAILING && isPaused() && (inbound.isEmpty() || isWritingPaused())) {
            // A protocol that is waiting to write may never read again.
            end(Ending.CUT, null);
        } else if (phase == Phase.OPEN && !wire.canRead()) {
            // There is no input to wait for, and a write in the meantime would be lost with nobody told.
            end(Ending.ABORT, null);
        } else {
            deliverSoon();
        }
    }

    private static SocketException closedWith(long unsent) {
        return new SocketException("The connection was closed with " + unsent + " bytes unsent");
    }

    /** Input that came before is still read, for it may be the reply that explains the failure. */
    @Override
    public void sendFailed(Throwable cause) {
        if (!phase.takesOutput()) {
            return;
        }
        failure = failure != null ? failure : cause;
        lostInSending = true;
        if (phase == Phase.CLOSING) {
            end(Ending.CUT, null);
            return;
        }
        stopOutput(Phase.FAILING);
        lastInputTimer = scheduler.after(LAST_INPUT_WAIT, this::lastInputIsOverdue);
        if (wireGone || inbound.hasEnd()) {
            wireEnded(null);
        } else {
            syncSoon();
        }
    }

    private void lastInputIsOverdue() {
        if (isPaused()) {
            end(Ending.CUT, null);
        } else {
            // Again, since the protocol may pause before it has had all that is held.
            lastInputTimer = scheduler.after(LAST_INPUT_WAIT, this::lastInputIsOverdue);
            wireEnded(null);
        }
    }

    private boolean isPaused() {
        return inbound.isHeldBy(Inbound.Hold.PAUSE);
    }

    // Ending

    @Override
    public void reset() {
        scheduler.checkThread("Transport.reset");
        cut("it was reset", null);
    }

    @Override
    void afterCallbackFailure(Throwable thrown) {
        cut("a callback failed", thrown);
    }

    private void cut(String reason, @Nullable Throwable cause) {
        noteCut(reason);
        outbound.withdrawEnd();
        trySend();
        end(Ending.CUT, cause);
    }

    /**
     * Its server is going away. That is no choice of a handler's, so neither side may take it for an end of theirs.
     *
     * @param patient whether a backlog may still be flushed. If not, its loss is reported.
     */
    public void dismiss(String reason, boolean patient) {
        boolean midReply = handler == InputHolder.Handler.BUSY && !isClosing();
        noteCut(reason);
        if (!patient && writeBufferSize() > 0) {
            // In a step of its own, since that calls the protocol.
            scheduler.soon(() -> terminate(reason, midReply ? Ending.CUT : Ending.END));
        } else if (midReply) {
            reset();
        } else {
            close();
        }
    }

    public boolean hasBeenCut() {
        return cutReason() != null || failure != null;
    }

    /** Whether this side lost bytes in sending that the peer cannot miss, and that no log has told of. */
    public boolean hasUntoldLoss() {
        return lostInSending && settings.origin() != TransportSettings.Origin.ACCEPTED && !wire.showsCuts();
    }

    /** On the loop's thread: gives the wire all the output first. */
    @Override
    public void leave() {
        handOverOutput();
        if (phase.takesOutput() && outbound.isEndWaiting()) {
            outbound.sendNext();
        }
        super.leave();
    }

    @Override
    void stopOutput(Phase next) {
        super.stopOutput(next);
        writers.remove(this);
        outbound.discard();
        Interlude cut = interlude;
        if (cut != null) {
            setInterlude(null);
            lostInSending &= !cut.cutShort(failure);
        }
    }

    @Override
    void end(Ending how, @Nullable Throwable cause) {
        scheduler.cancel(lastInputTimer);
        boolean dropsBytes = phase == Phase.FAILING || hasQueued();
        super.end(dropsBytes && how != Ending.LEAVE ? Ending.CUT : how, cause);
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
