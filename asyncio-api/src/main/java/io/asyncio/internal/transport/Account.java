package io.asyncio.internal.transport;

import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.net.WriteBufferLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps what one transport holds within the {@link MemoryBudget}, and cuts off a peer that takes nothing for too long. */
final class Account extends Turns.Reader {

    /** More input than this makes a large holder. A line of the default limit does not. */
    private static final long LARGE_INPUT = 128 * 1024;

    /** Over the budget, how much input may wait that nobody has asked for. */
    private static final long READ_AHEAD = 16 * 1024;

    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration TICK_AWAITING_TURN = Duration.ofMillis(50);

    private static final Turns TURNS = new Turns();

    private enum Pause {
        NONE,
        /** Until the backlog, or the input that nobody asks for, has gone. */
        UNTIL_DRAINED,
        UNTIL_ITS_TURN
    }

    private final AbstractTransport<?> transport;
    private final Scheduler scheduler;
    private volatile long bytes;
    private volatile boolean writtenOff;
    private Pause pause = Pause.NONE;
    private boolean takesTurns;
    private long consumed;
    private long gauged;
    private long stalledSince;
    private @Nullable Timer tick;

    Account(AbstractTransport<?> transport) {
        this.transport = transport;
        this.scheduler = transport.scheduler;
        this.progress = transport.progress();
    }

    long bytes() {
        return bytes;
    }

    boolean isExempt() {
        return transport.settings.origin() == TransportSettings.Origin.PIPE;
    }

    boolean pausesReading() {
        return pause != Pause.NONE;
    }

    /** Whether there is nothing to count or to watch. */
    boolean isClear() {
        return bytes == 0 && gauged == 0 && tick == null && !writtenOff;
    }

    void update() {
        long unsent = transport.writeBufferSize();
        long input = transport.inputFootprint();
        long held = input + transport.outputFootprint();
        boolean grew = held > bytes && held >= InputHolder.LEAST_COUNTED;
        noteProgress();
        count(held < InputHolder.LEAST_COUNTED ? 0 : held);
        gauge(unsent);
        Pause before = pause;
        pause = MemoryBudget.isExceeded() && !isExempt() && !transport.hasEnded()
                ? pauseFor(unsent, input)
                : Pause.NONE;
        // Each read stops it for a moment too, until its task has looked.
        boolean isBusy = pause == Pause.UNTIL_DRAINED && transport.consumed() != consumed;
        consumed = transport.consumed();
        if (takesTurns && (input <= LARGE_INPUT || isBusy || transport.hasEnded())) {
            TURNS.leave(this, System.nanoTime());
            takesTurns = false;
        } else if (before == Pause.UNTIL_ITS_TURN && pause != before) {
            TURNS.stopWaiting(this);
        }
        if (pause != before) {
            watch(false);
        }
        watch(pause != Pause.NONE || (unsent > 0 && transport.isClosing()));
        if (grew) {
            MemoryBudget.enforce(this);
        }
    }

    private Pause pauseFor(long unsent, long input) {
        WriteBufferLimits marks = transport.marksInForce();
        long mark = pause == Pause.UNTIL_DRAINED ? marks.low() : marks.high();
        if (transport.settings.origin() == TransportSettings.Origin.ACCEPTED && unsent > mark) {
            return Pause.UNTIL_DRAINED;
        }
        if (input <= LARGE_INPUT) {
            return transport.unreadFootprint() > READ_AHEAD && !transport.isStarved()
                    ? Pause.UNTIL_DRAINED
                    : Pause.NONE;
        }
        if (writtenOff || !transport.isStarved()) {
            return Pause.UNTIL_DRAINED;
        }
        takesTurns = true;
        boolean mustWait = TURNS.mustWait(this, pause == Pause.UNTIL_ITS_TURN, System.nanoTime());
        return mustWait ? Pause.UNTIL_ITS_TURN : Pause.NONE;
    }

    @Override
    void wake() {
        scheduler.submit(Job.of(transport::syncSoon));
    }

    /** Returns whether there has been any. Waiting for a turn is not the peer's fault, and counts too. */
    private boolean noteProgress() {
        long now = transport.progress();
        boolean moved = now != progress || pause == Pause.UNTIL_ITS_TURN;
        if (moved) {
            progress = now;
            movedAt = System.nanoTime();
            stalledSince = tick == null ? 0 : scheduler.now();
        }
        return moved;
    }

    private void count(long held) {
        if (held != bytes) {
            synchronized (this) {
                if (!writtenOff) {
                    MemoryBudget.change(this, bytes, held);
                    bytes = held;
                }
            }
        }
    }

    private void gauge(long unsent) {
        if (unsent != gauged) {
            scheduler.gauges().unsentBytes.addAndGet(unsent - gauged);
            gauged = unsent;
        }
    }

    // Stalls

    private void watch(boolean wanted) {
        if (wanted && tick == null) {
            stalledSince = scheduler.now();
            scheduleTick();
        } else if (!wanted && tick != null) {
            scheduler.cancel(tick);
            tick = null;
        }
    }

    private void scheduleTick() {
        Duration timeout = transport.settings.stallTimeout();
        Duration usual = pause == Pause.UNTIL_ITS_TURN ? TICK_AWAITING_TURN : TICK;
        tick = scheduler.after(timeout.compareTo(usual) < 0 ? timeout : usual, this::check);
    }

    private void check() {
        scheduleTick();
        transport.wire().retrySend();
        Duration timeout = transport.settings.stallTimeout();
        if (noteProgress() || transport.writeBufferSize() == 0) {
            stalledSince = scheduler.now();
        } else if (scheduler.now() >= Clock.plus(stalledSince, timeout)) {
            transport.cutOff("its peer took nothing for " + timeout + ". The option stallTimeout sets that time");
        }
        // Other connections may have freed the budget meanwhile.
        transport.syncSoon();
    }

    // Eviction

    /** From any thread. It stops counting at once, so that no second connection pays for the same excess. */
    void evict(boolean unlessMoving) {
        synchronized (this) {
            if (writtenOff) {
                return;
            }
            count(0);
            writtenOff = true;
        }
        if (scheduler.isHeldHere()) {
            scheduler.onLoop(() -> judge(unlessMoving));
        } else {
            scheduler.submit(Job.of(() -> {
                judge(unlessMoving);
                MemoryBudget.enforce(this);
            }));
        }
    }

    /** The kernel tells of a slow reader's progress only now and then, so it is asked before the verdict. */
    private void judge(boolean unlessMoving) {
        transport.wire().retrySend();
        long held = transport.inputFootprint() + transport.outputFootprint();
        if (held < InputHolder.LEAST_COUNTED || (unlessMoving && transport.progress() != progress && noteProgress())) {
            writtenOff = false;
            count(held < InputHolder.LEAST_COUNTED ? 0 : held);
            return;
        }
        MemoryBudget.noteEvicted(held);
        transport.evict("it held " + held + " bytes of input and output, and "
                + (unlessMoving ? "had gone longest without progress" : "far the most")
                + ", when the process's connections passed the hard limit of their memory budget of "
                + MemoryBudget.LIMIT
                + " bytes. Wait for drain or resumeWriting between writes, read in pieces, or raise -Xmx or -D"
                + MemoryBudget.PROPERTY);
    }
}
