package io.asyncio.internal.transport;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.backend.Addresses;
import io.asyncio.internal.backend.Arrival;
import io.asyncio.internal.backend.BaseWire;
import io.asyncio.internal.backend.Ending;
import io.asyncio.internal.backend.Message;
import io.asyncio.internal.backend.Wire;
import io.asyncio.internal.backend.WireEvents;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.StepTimer;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Variables;
import io.asyncio.net.BaseProtocol;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.WriteBufferLimits;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every transport does: it moves through the {@link Phase}s, delivers its {@link Inbound}, pauses its writer, and
 * keeps its {@link Account}.
 *
 * <p>A public method only notes what is wanted, since its caller may be a task. {@link #sync} makes the wire agree at
 * the end of the pass, on the loop's thread, so a pause and a resume within one pass cost nothing.
 */
public abstract class AbstractTransport<P extends BaseProtocol>
        implements BaseTransport, WireEvents, Resources.Resource, StepTimer.Subject {
    /** A call of one of the protocol's methods. */
    interface Callback<P> {
        void call(P protocol) throws Exception;
    }

    private static final int DROPPED_WRITES_BEFORE_WARNING = 5;

    final Scheduler scheduler;
    final TransportSettings settings;
    final Inbound inbound = new Inbound();
    Phase phase = Phase.OPENING;

    @SuppressWarnings("NullAway.Init") // Set by open, before any callback.
    P protocol;

    /** All the bytes ever taken for sending. */
    long written;

    /** The wire has ended, which the protocol learns behind the input that is held. */
    boolean wireGone;

    /** Why the wire failed, if it has. */
    @Nullable
    Throwable failure;

    @Nullable
    InputHolder holder;

    InputHolder.Handler handler = InputHolder.Handler.NONE;

    private final SyncJob syncJob;
    private Variables variables = new Variables();
    private WriteBufferLimits limits = WriteBufferLimits.DEFAULT;
    private boolean writingPaused;
    private boolean deliveryScheduled;

    private long passToWaitOut = -1;
    private long received;
    private long heldForTasks;
    private boolean inputDropped;
    private boolean closedHere;
    private @Nullable Account account;
    private Ending ending = Ending.ABORT;
    private @Nullable String cutReason;
    private long dropped;
    private int droppedWrites;

    AbstractTransport(Scheduler scheduler, TransportSettings settings) {
        this.scheduler = scheduler;
        this.settings = settings;
        this.syncJob = new SyncJob(this, scheduler);
    }

    abstract BaseWire wire();

    /** Gives the protocol one piece, between {@link #enter} and its exit. */
    abstract void deliver(Arrival arrival);

    /** A callback threw, and that has been reported. */
    abstract void afterCallbackFailure(Throwable failure);

    /** Whether there is output that the wire could take now. */
    boolean canPush() {
        return false;
    }

    /** On the loop's thread: gives the wire what it can take. */
    void push() {}

    // What users call

    @Override
    public void close() {
        scheduler.checkThread("Transport.close");
        if (phase == Phase.OPEN) {
            phase = phase.moveTo(Phase.CLOSING);
            closedHere = true;
            trySend();
            if (isFlushed()) {
                end(Ending.END, null);
            } else {
                syncSoon();
            }
        } else if (phase == Phase.OPENING || phase == Phase.FAILING) {
            end(Ending.ABORT, null);
        }
    }

    @Override
    public final void abort() {
        scheduler.checkThread("Transport.abort");
        noteCut("it was aborted");
        trySend();
        end(Ending.ABORT, null);
    }

    @Override
    public final boolean isClosing() {
        return phase != Phase.OPEN;
    }

    @Override
    public final void pauseReading() {
        scheduler.checkThread("Transport.pauseReading");
        hold(Inbound.Hold.PAUSE, true);
    }

    @Override
    public final void resumeReading() {
        scheduler.checkThread("Transport.resumeReading");
        hold(Inbound.Hold.PAUSE, false);
    }

    @Override
    public final boolean isReading() {
        return phase == Phase.OPEN
                && !inbound.isHeldBy(Inbound.Hold.PAUSE)
                && !inbound.isHeldBy(Inbound.Hold.INTERLUDE);
    }

    @Override
    public long writeBufferSize() {
        return phase.takesOutput() ? wire().inFlight() : 0;
    }

    @Override
    public final WriteBufferLimits writeBufferLimits() {
        return limits;
    }

    @Override
    public final void setWriteBufferLimits(WriteBufferLimits limits) {
        scheduler.checkThread("Transport.setWriteBufferLimits");
        this.limits = requireNonNull(limits, "limits");
        checkHighMark();
        if (writingPaused) {
            // Higher marks may end the pause, and a stalled peer gives no other occasion to look.
            syncSoon();
        }
    }

    @Override
    public final <T> @Nullable T unwrap(Class<T> type) {
        // Also how a stream finds its transport behind a user's wrapper.
        return type == AbstractTransport.class ? type.cast(this) : wire().unwrap(type);
    }

    public final @Nullable P protocol() {
        return phase == Phase.LOST ? null : protocol;
    }

    public final void setProtocol(P protocol) {
        scheduler.checkThread("Transport.setProtocol");
        this.protocol = requireNonNull(protocol, "protocol");
    }

    @Override
    public String toString() {
        Object remote = remoteAddress();
        return remote != null
                ? "the connection with " + Addresses.show(remote)
                : localAddress() != null ? "the endpoint at " + Addresses.show(localAddress()) : wire().toString();
    }

    // Opening

    /** Makes the first callback, in the present context. Input waits for {@link #startReading}. */
    final void open(P first, Callback<P> connectionMade) {
        phase = phase.moveTo(Phase.OPEN);
        protocol = first;
        variables = scheduler.copyVariables();
        scheduler.resources().add(this);
        scheduler.pacer().noteIo();
        if (settings.origin() == TransportSettings.Origin.DIALLED
                && !Addresses.areOfTwoHosts(localAddress(), remoteAddress())) {
            scheduler.splitter().noteLocalPeer();
        }
        scheduler.gauges().connections.incrementAndGet();
        call("connectionMade", connectionMade);
    }

    public final void startReading() {
        hold(Inbound.Hold.STARTING, false);
    }

    // What streams call

    /** Names the buffer that the protocol feeds, whatever wraps it, so that it counts and can be taken back. */
    public void feed(InputHolder buffer) {
        holder = buffer;
    }

    public final @Nullable InputHolder holder() {
        return holder;
    }

    /** The buffer's handler has moved on, or the buffer takes {@code footprint} of memory and has been used. */
    public final void holderChanged(InputHolder.Handler doing, long footprint) {
        handler = doing;
        heldForTasks = footprint;
        if (hasEnded()) {
            updateAccount();
        }
        syncSoon();
    }

    /** Takes the input that arrived and was not delivered. */
    public List<Arrival> takeUndelivered() {
        return inbound.takeAll();
    }

    /** Takes all the input that no task or protocol has consumed. */
    public final List<Arrival> takeUnread() {
        List<Arrival> unread = new ArrayList<>(holder == null ? List.of() : holder.takeUnread());
        unread.addAll(takeUndelivered());
        return unread;
    }

    /** Why input may be missing, if this side cut it short on purpose. */
    public final @Nullable String cutReason() {
        return cutReason;
    }

    /** The bytes that were written and will never be sent. */
    public final long dropped() {
        return dropped;
    }

    // Output

    /** After its own close, a program knows that writes go nowhere. */
    final boolean wasEndedByPeer() {
        return wireGone && !closedHere && cutReason == null;
    }

    final boolean isWritingPaused() {
        return writingPaused;
    }

    final void noteDroppedWrite(long length) {
        dropped += wasEndedByPeer() ? length : 0;
        if (++droppedWrites == DROPPED_WRITES_BEFORE_WARNING) {
            Log.warn(
                    "Writes to " + this + " are dropped, because it has ended. Stop at connectionLost or isClosing()",
                    null);
        }
    }

    /** Input is still delivered after a failed send, and a protocol that answers each piece has done nothing wrong. */
    final void excuseDroppedWrites() {
        if (droppedWrites < DROPPED_WRITES_BEFORE_WARNING) {
            droppedWrites = 0;
        }
    }

    /** With the marks of TLS, a few hundred slow readers would fill the budget of a small heap. */
    @SuppressWarnings("ReferenceEquality") // Equal marks that the user chose stand.
    final WriteBufferLimits marksInForce() {
        return limits == WriteBufferLimits.TLS && !MemoryBudget.hasRoomToSpare() ? WriteBufferLimits.DEFAULT : limits;
    }

    /** Pauses the writer if the backlog is above the high mark even after a send. */
    final void checkHighMark() {
        if (Math.max(writeBufferSize(), queuedFootprint()) <= marksInForce().high()) {
            return;
        }
        trySend();
        updateAccount();
        if (!writingPaused && writeBufferSize() > marksInForce().high()) {
            writingPaused = true;
            // Inside the writer's own step, as in asyncio.
            invoke("pauseWriting", BaseProtocol::pauseWriting);
        }
    }

    final void trySend() {
        if (phase.takesOutput() && canPush()) {
            scheduler.onLoop(this::push);
        }
    }

    boolean isFlushed() {
        return phase == Phase.CLOSING && writeBufferSize() == 0 && !canPush();
    }

    @Override
    public boolean hasQueued() {
        return false;
    }

    @Override
    public final void progressed() {
        if (phase != Phase.OPEN
                || writingPaused
                || canPush()
                || account != null
                || inputFootprint() >= InputHolder.LEAST_COUNTED) {
            syncSoon();
        }
    }

    // The budget

    long queuedFootprint() {
        return 0;
    }

    final long outputFootprint() {
        return phase.takesOutput() ? queuedFootprint() + wire().outputFootprint() : 0;
    }

    final long inputFootprint() {
        // What a handler has not read outlasts the connection, and is let go with the handler.
        long unread = hasEnded() && handler == InputHolder.Handler.NONE ? 0 : heldForTasks;
        return hasEnded() ? unread : unread + inbound.footprint() + wire().inputFootprint();
    }

    /** The part of that which waits for a task or a protocol, and not in a codec. */
    final long unreadFootprint() {
        return heldForTasks + inbound.footprint();
    }

    /** Whether only more input can free the input that it holds. */
    final boolean isStarved() {
        return inbound.isEmpty() && (holder == null || holder.isStarved());
    }

    /** Changes with each step forward. While output waits, a trickle of input is none. */
    final long progress() {
        long unsent = writeBufferSize();
        return unsent > 0
                ? written - unsent + wire().hiddenProgress()
                : written + received + wire().hiddenInput() + consumed();
    }

    /** All that tasks have taken of its input. */
    final long consumed() {
        return holder == null ? 0 : holder.consumed();
    }

    final void updateAccount() {
        if (account == null
                && writeBufferSize() == 0
                && inputFootprint() + queuedFootprint() < InputHolder.LEAST_COUNTED) {
            return;
        }
        Account current = account != null ? account : new Account(this);
        account = current;
        current.update();
        if (current.isClear()) {
            account = null;
        }
    }

    /** Drops all that it holds, and says so in the log. */
    final void evict(String reason) {
        IOException loss = new IOException("Aborted " + this + ": " + reason);
        Log.warn(String.valueOf(loss.getMessage()), null);
        if (!hasEnded()) {
            end(Ending.CUT, loss);
        }
        wire().shedInput();
        takeUndelivered().forEach(Arrival::discard);
        if (holder != null) {
            holder.dropUnread(failure != null ? failure : loss);
        }
    }

    // Making the wire agree

    final void syncSoon() {
        syncJob.request();
    }

    /** On the loop's thread, between callbacks. */
    final void sync() {
        if (phase.takesOutput()) {
            push();
        }
        updateAccount();
        if (writingPaused
                && phase.takesOutput()
                && writeBufferSize() <= marksInForce().low()) {
            writingPaused = false;
            call("resumeWriting", BaseProtocol::resumeWriting);
        }
        if (isFlushed()) {
            end(Ending.END, null);
        }
        if (!hasEnded()) {
            wire().setUnfinished(hasQueued() || (handler == InputHolder.Handler.BUSY && received + written > 0));
            wire().setReading(wantsInput());
        }
    }

    // Input

    final void hold(Inbound.Hold reason, boolean held) {
        if (inbound.hold(reason, held)) {
            deliverSoon();
            syncSoon();
        }
    }

    boolean wantsInput() {
        return phase == Phase.OPEN && !inbound.isHeld() && inbound.footprint() < Wire.MAX_CHUNK && isWithinBudget();
    }

    final boolean isWithinBudget() {
        return account == null || !account.pausesReading();
    }

    final boolean mayDeliver() {
        return !inbound.isHeld() && (phase == Phase.OPEN || phase == Phase.FAILING);
    }

    private boolean hasHeld() {
        return !inbound.isEmpty() || inbound.isEndWaiting() || wireGone;
    }

    @Override
    public void received(Arrival arrival, boolean inBatch) {
        long size = arrival.size();
        received += size;
        if (!phase.takesInput()) {
            inputDropped = true;
            arrival.discard();
        } else if (mayDeliver() && !hasHeld() && scheduler.isBetweenCallbacks() && passToWaitOut != scheduler.pass()) {
            int readyBefore = scheduler.readyCount();
            syncJob.setInBatch(inBatch);
            try {
                deliverInContext(arrival);
            } finally {
                syncJob.setInBatch(false);
            }
            if (scheduler.readyCount() != readyBefore) {
                scheduler.splitter().noteWoken(size);
            }
            noteDelivery(readyBefore);
            deliverSoon();
        } else {
            inbound.add(arrival);
            deliverSoon();
            syncSoon();
            if (inbound.footprint() > Wire.MAX_CHUNK) {
                // The native back ends read all that a closing peer has sent, whether or not they are asked to.
                updateAccount();
            }
        }
    }

    @Override
    public final void readComplete() {
        scheduler.pacer().noteIo();
        syncJob.batchEnded();
    }

    @Override
    public final void batchIsLong() {
        updateAccount();
        if (!hasEnded() && !wantsInput()) {
            wire().setReading(false);
            syncSoon();
        }
    }

    @Override
    public final void othersWrite() {
        if (syncJob.takeReply()) {
            trySend();
        }
    }

    /** What a callback scheduled must run before the next one, though the wire has more input in this pass. */
    private void noteDelivery(int readyBefore) {
        if (scheduler.readyCount() != readyBefore && queue() == null) {
            passToWaitOut = scheduler.pass();
        }
    }

    final void deliverSoon() {
        if (!deliveryScheduled && mayDeliver() && hasHeld()) {
            scheduler.soon(this::deliverSome);
            deliveryScheduled = true;
        }
    }

    private void deliverSome() {
        int readyBefore = scheduler.readyCount();
        while (mayDeliver() && hasHeld() && (scheduler.readyCount() == readyBefore || queue() != null)) {
            if (!inbound.isEmpty()) {
                deliverInContext(inbound.take(mergesInput()));
            } else if (inbound.isEndWaiting()) {
                inbound.takeEnd();
                deliverEnd();
            } else {
                end(Ending.ABORT, null);
            }
        }
        noteDelivery(readyBefore);
        deliveryScheduled = false;
        deliverSoon();
        syncSoon();
    }

    /** Who takes {@link Message}s as they are, if anyone does. */
    @Nullable
    OnlyQueues queue() {
        return protocol instanceof OnlyQueues stream ? stream : null;
    }

    boolean mergesInput() {
        return false;
    }

    void deliverEnd() {}

    private void deliverInContext(Arrival arrival) {
        OnlyQueues stream = queue();
        if (arrival instanceof Message message && stream != null) {
            stream.queue(message);
            return;
        }
        Variables previous = enter();
        try {
            deliver(arrival);
        } finally {
            scheduler.exit(previous);
        }
    }

    // Callbacks

    private Variables enter() {
        Variables previous = scheduler.enter(variables);
        scheduler.stepTimer().running(this);
        return previous;
    }

    @Override
    public final String describeStep() {
        return protocol.getClass().getName() + ", on " + this + ",";
    }

    /** On the loop's thread: calls the protocol in the connection's context. */
    final void call(String name, Callback<P> callback) {
        Variables previous = enter();
        try {
            invoke(name, callback);
        } finally {
            scheduler.exit(previous);
        }
    }

    final void invoke(String name, Callback<P> callback) {
        P target = protocol;
        try {
            callback.call(target);
        } catch (Throwable thrown) {
            callbackFailed(target, name, thrown);
        }
    }

    final void callbackFailed(P target, String name, Throwable thrown) {
        try {
            report(target.getClass().getName() + "." + name + " failed on " + this, thrown);
        } catch (OutOfMemoryError shortage) {
            Log.missed(thrown);
        }
        afterCallbackFailure(thrown);
    }

    final void report(String message, Throwable thrown) {
        scheduler.owner().report(message, thrown, protocol, this);
    }

    // Ending

    final boolean hasEnded() {
        return phase.isOver();
    }

    /** Local reads are not to take this side's ending for the peer's. */
    final void noteCut(String reason) {
        if (cutReason == null && phase != Phase.LOST) {
            cutReason = reason;
        }
    }

    /** Moves on to a phase that takes no output, and forgets what was queued. */
    void stopOutput(Phase next) {
        dropped += writeBufferSize();
        phase = phase.moveTo(next);
    }

    /** Notes how it ends. The first word stands, except that an end can still become a cut until the wire is told. */
    void end(Ending how, @Nullable Throwable cause) {
        if (hasEnded()) {
            ending = how == Ending.CUT && ending != Ending.LEAVE ? how : ending;
            return;
        }
        // First, so that a lack of memory cannot leave it half ended.
        Job finishing = Job.of(this::finish);
        ending = how;
        failure = cause != null ? cause : failure;
        stopOutput(Phase.ENDED);
        scheduler.enqueue(finishing);
        if (account != null) {
            updateAccount();
        }
    }

    /** Drops its output, and says so in the log. */
    final void cutOff(String reason) {
        if (!hasEnded()) {
            String message = "Aborted " + this + " with " + writeBufferSize() + " bytes unsent: " + reason;
            Log.warn(message, null);
            end(Ending.CUT, new IOException(message));
        }
    }

    /** Ends this transport, and leaves the wire open. */
    public void leave() {
        end(Ending.LEAVE, null);
    }

    private void finish() {
        if (phase == Phase.LOST) {
            return;
        }
        scheduler.pacer().noteIo();
        try {
            wire().end(ending, inputDropped || !inbound.isEmpty());
        } finally {
            if (protocol != null) {
                call("connectionLost", target -> target.connectionLost(failure));
                scheduler.gauges().connections.decrementAndGet();
            }
            takeUndelivered().forEach(Arrival::discard);
            phase = phase.moveTo(Phase.LOST);
            updateAccount();
            scheduler.resources().remove(this);
            settings.whenLost().run();
        }
    }

    @Override
    public final void terminate(String reason) {
        if (phase == Phase.OPEN && failure == null && !inbound.hasEnd() && wire().endsWithItsHost()) {
            failure = new SocketException("Lost " + this + ": " + reason);
        }
        Ending ifAllSent = scheduler.causeOfRuin() == null ? Ending.END : Ending.CUT;
        terminate(reason, phase == Phase.OPENING ? Ending.ABORT : ifAllSent);
    }

    @Override
    public final long sendForExit() {
        if (phase.takesOutput()) {
            wire().retrySend();
            push();
        }
        return writeBufferSize();
    }

    @Override
    public final void exit() {
        if (isClosing() || writeBufferSize() > 0) {
            terminate("the program called System.exit");
        } else {
            // A reset would destroy what the kernel has not sent yet.
            wire().setUnfinished(false);
        }
    }

    final void terminate(String reason, Ending ifAllSent) {
        if (phase.takesOutput()) {
            push();
        }
        long unsent = writeBufferSize();
        if (unsent > 0) {
            String message = "Discarded " + unsent + " unsent bytes of " + this + ": " + reason;
            IOException loss = new IOException(message);
            report(message, loss);
            end(Ending.CUT, loss);
        } else {
            end(ifAllSent, null);
        }
        finish();
    }
}
