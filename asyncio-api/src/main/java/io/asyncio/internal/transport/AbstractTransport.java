package io.asyncio.internal.transport;

import static java.util.Objects.requireNonNull;

import io.asyncio.ErrorReport;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Log;
import io.asyncio.internal.runtime.Resources;
import io.asyncio.internal.runtime.Scheduler;
import io.asyncio.internal.runtime.StepTimer;
import io.asyncio.internal.runtime.Variables;
import io.asyncio.net.BaseProtocol;
import io.asyncio.net.BaseTransport;
import io.asyncio.net.WriteBufferLimits;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of every transport: flow control in both directions, and closing.
 *
 * <pre>
 * OPEN     delivers input and takes output
 * CLOSING  after close(): drops input, still takes and flushes output
 * FAILING  after a failed send: drops output, still delivers the input that came before the failure
 * ENDED    connectionLost is scheduled; the wire is released just before it
 * LOST     connectionLost has been called
 * </pre>
 *
 * <p>A public method only notes what is wanted, since its caller may be a task. {@link #sync} makes the wire agree at
 * the end of the pass, on the loop's thread, so a pause and a resume within one pass cost nothing.
 */
public abstract class AbstractTransport<P extends BaseProtocol>
        implements BaseTransport, Resources.Resource, StepTimer.Subject {
    enum State {
        OPEN,
        CLOSING,
        FAILING,
        ENDED,
        LOST
    }

    /** What becomes of the wire. */
    enum Ending {
        CLOSE,
        ABORT,
        RESET,
        /** It goes on without this transport. */
        LEAVE
    }

    /** A call of one of the protocol's methods. */
    interface Callback<P> {
        void call(P protocol) throws Exception;
    }

    private static final int DROPPED_WRITES_BEFORE_WARNING = 5;

    final LoopIo io;
    final Scheduler scheduler;
    final TransportSettings settings;
    final Variables variables;
    State state = State.OPEN;
    P protocol;
    boolean readingPaused;

    /** False until whoever asked for the connection has it. */
    boolean started;

    /** All the bytes ever taken for sending. */
    long written;

    private final Runnable sync = this::runScheduledSync;
    private WriteBufferLimits limits = WriteBufferLimits.DEFAULT;
    private boolean writingPaused;
    private boolean syncScheduled;
    private boolean deliveryScheduled;
    private long passToWaitOut = -1;
    private @Nullable Backlog backlog;
    private Ending ending = Ending.ABORT;
    private @Nullable Throwable lossCause;
    private int droppedWrites;

    AbstractTransport(LoopIo io, P protocol, TransportSettings settings) {
        this.io = io;
        this.scheduler = io.scheduler();
        this.protocol = protocol;
        this.settings = settings;
        this.variables = scheduler.copyVariables();
    }

    abstract BaseWire wire();

    /** Whether there is output that the wire could take now. */
    abstract boolean canPush();

    /** On the loop's thread: gives the wire what it can take. */
    abstract void push();

    /** Drops the output that the wire has not been given. */
    abstract void discardOutput();

    /** Whether an event is held for the protocol. */
    abstract boolean hasHeld();

    /** Gives the protocol the next held event. */
    abstract void deliverHeld();

    /** Whether so much is held that the wire should stop reading. */
    abstract boolean holdsEnough();

    abstract void release(Ending how);

    /** A callback threw, and that has been reported. */
    abstract void afterCallbackFailure(Throwable failure);

    void retrySend() {}

    /** Whether input must wait, whatever the protocol wants. */
    boolean isInputHeld() {
        return false;
    }

    /** The heap that queued output takes beyond its bytes. */
    long overhead() {
        return 0;
    }

    // What users call

    @Override
    public void close() {
        scheduler.checkThread("Transport.close");
        if (state == State.OPEN) {
            state = State.CLOSING;
            trySend();
            if (isFlushed()) {
                end(Ending.CLOSE, null);
            } else {
                syncSoon();
            }
        }
    }

    @Override
    public void abort() {
        scheduler.checkThread("Transport.abort");
        trySend();
        end(Ending.ABORT, null);
    }

    @Override
    public final boolean isClosing() {
        return state != State.OPEN;
    }

    @Override
    public final void pauseReading() {
        scheduler.checkThread("Transport.pauseReading");
        if (!readingPaused) {
            readingPaused = true;
            syncSoon();
        }
    }

    @Override
    public final void resumeReading() {
        scheduler.checkThread("Transport.resumeReading");
        if (readingPaused) {
            readingPaused = false;
            deliverSoon();
            syncSoon();
        }
    }

    @Override
    public final boolean isReading() {
        return !readingPaused && !isInputHeld() && state == State.OPEN;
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
        return wire().unwrap(type);
    }

    public final @Nullable P protocol() {
        return state == State.LOST ? null : protocol;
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
                : "the endpoint at " + Addresses.show(localAddress());
    }

    // Opening

    /** Registers the transport and makes the first callback. Input waits for {@link #startReading}. */
    final void open(Callback<P> connectionMade) {
        scheduler.resources().add(this);
        scheduler.gauges().connections.incrementAndGet();
        call("connectionMade", connectionMade);
    }

    public final void startReading() {
        started = true;
        deliverSoon();
        syncSoon();
    }

    // Output

    final boolean takesOutput() {
        return state == State.OPEN || state == State.CLOSING;
    }

    final boolean isWritingPaused() {
        return writingPaused;
    }

    final void noteDroppedWrite() {
        if (++droppedWrites == DROPPED_WRITES_BEFORE_WARNING) {
            Log.warn(
                    "Writes to " + this + " are dropped, because it has ended. Stop at connectionLost or isClosing()",
                    null);
        }
    }

    /** Pauses the writer if the backlog is above the high mark even after a send. */
    final void checkHighMark() {
        if (writeBufferSize() + overhead() <= limits.high()) {
            return;
        }
        trySend();
        updateBacklog();
        if (!writingPaused && takesOutput() && writeBufferSize() > limits.high()) {
            writingPaused = true;
            // Inside the writer's own step, as in asyncio.
            invoke("pauseWriting", BaseProtocol::pauseWriting);
        }
    }

    final void trySend() {
        if (takesOutput() && canPush()) {
            scheduler.onLoop(this::push);
        }
    }

    final long totalSent() {
        return written - writeBufferSize();
    }

    /** The wire has made progress with what is in flight. */
    public final void sent() {
        if (state != State.OPEN || writingPaused || backlog != null || canPush()) {
            syncSoon();
        }
    }

    boolean isFlushed() {
        return state == State.CLOSING && writeBufferSize() == 0 && !canPush();
    }

    final void updateBacklog() {
        if (takesOutput() && (backlog != null || writeBufferSize() > 0)) {
            Backlog current = backlog != null ? backlog : new Backlog(this);
            backlog = current;
            current.update();
            if (current.isClear() && !hasEnded()) {
                backlog = null;
            }
        }
    }

    void syncSoon() {
        if (!syncScheduled && !hasEnded()) {
            syncScheduled = true;
            scheduler.atEndOfPass(sync);
        }
    }

    private void runScheduledSync() {
        syncScheduled = false;
        sync();
    }

    /** On the loop's thread, between callbacks: makes the wire agree with what has been asked for. */
    final void sync() {
        if (takesOutput()) {
            push();
            updateBacklog();
        }
        if (writingPaused && takesOutput() && writeBufferSize() <= limits.low()) {
            writingPaused = false;
            call("resumeWriting", BaseProtocol::resumeWriting);
        }
        if (isFlushed()) {
            end(Ending.CLOSE, null);
        }
        if (!hasEnded()) {
            wire().setReading(wantsInput());
        }
    }

    // Input

    boolean wantsInput() {
        return state == State.OPEN
                && started
                && !readingPaused
                && !isInputHeld()
                && !holdsEnough()
                && (backlog == null || !backlog.isPausedByBudget());
    }

    final boolean mayDeliver() {
        return started && !readingPaused && !isInputHeld() && (state == State.OPEN || state == State.FAILING);
    }

    /** Whether an event from the wire may go straight to the protocol. */
    final boolean mayDeliverNow() {
        return mayDeliver() && !hasHeld() && scheduler.isBetweenCallbacks() && passToWaitOut != scheduler.pass();
    }

    /** What a callback scheduled must run before the next one, though the wire has more input in this pass. */
    final void noteDelivery(int readyBefore) {
        if (scheduler.readyCount() != readyBefore && !(protocol instanceof OnlyQueues)) {
            passToWaitOut = scheduler.pass();
        }
    }

    final void deliverSoon() {
        if (!deliveryScheduled && mayDeliver() && hasHeld()) {
            deliveryScheduled = true;
            scheduler.enqueue(Job.of(this::deliverSome));
        }
    }

    private void deliverSome() {
        int readyBefore = scheduler.readyCount();
        while (mayDeliver() && hasHeld() && scheduler.readyCount() == readyBefore) {
            deliverHeld();
        }
        noteDelivery(readyBefore);
        deliveryScheduled = false;
        deliverSoon();
        syncSoon();
    }

    // Callbacks

    /** Starts a callback. Pass the result to {@link Scheduler#exit}. */
    final Variables enter() {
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
        } catch (Throwable failure) {
            callbackFailed(target, name, failure);
        }
    }

    final void callbackFailed(P target, String name, Throwable failure) {
        report(target.getClass().getName() + "." + name + " failed on " + this, failure);
        afterCallbackFailure(failure);
    }

    final void report(String message, Throwable failure) {
        io.loop().callExceptionHandler(ErrorReport.of(message, failure).withConnection(protocol, this));
    }

    // Ending

    final boolean hasEnded() {
        return state == State.ENDED || state == State.LOST;
    }

    /** Stops taking output, and forgets what was queued. */
    final void stopOutput(State next) {
        state = next;
        discardOutput();
        if (backlog != null) {
            backlog.clear();
            backlog = null;
        }
    }

    void end(Ending how, @Nullable Throwable cause) {
        if (!hasEnded()) {
            ending = how;
            lossCause = cause;
            stopOutput(State.ENDED);
            scheduler.enqueue(Job.of(this::finish));
        }
    }

    private void finish() {
        if (state == State.LOST) {
            return;
        }
        try {
            release(ending);
        } finally {
            call("connectionLost", target -> target.connectionLost(lossCause));
            state = State.LOST;
            scheduler.gauges().connections.decrementAndGet();
            scheduler.resources().remove(this);
            settings.whenLost().run();
        }
    }

    @Override
    public final void terminate(String reason) {
        if (takesOutput()) {
            push();
        }
        long unsent = writeBufferSize();
        if (unsent > 0) {
            String message = "Discarded " + unsent + " unsent bytes of " + this + ": " + reason;
            IOException loss = new IOException(message);
            report(message, loss);
            end(Ending.RESET, loss);
        } else {
            end(Ending.CLOSE, null);
        }
        finish();
    }
}
