package io.asyncio.process;

import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.net.Transport;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches one output of a child while tasks wait for the exit. A child cannot exit while it waits to write, so output
 * that nobody is reading is kept for later. Output that is being read keeps its back-pressure. Its patience runs on from
 * one wait to the next, since a program may wait in short turns.
 */
final class UnreadOutput {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    /** For output that was read since the first wait, and so most likely has a reader that is only slow. */
    private static final Duration PATIENCE_WITH_READER = Duration.ofSeconds(30);

    private final Scheduler scheduler;
    private final Transport pipe;
    private final ByteInput input;
    private @Nullable Timer timer;
    private int waits;
    private long nextLook;
    private long consumedAtLook;
    private int sizeAtLook;
    private boolean hasReader;
    private boolean keeping;
    private boolean warned;

    /** At the first wait. */
    UnreadOutput(Scheduler scheduler, Transport pipe) {
        this.scheduler = scheduler;
        this.pipe = pipe;
        this.input = ByteInput.of(pipe);
        noteLook();
    }

    void waitBegan() {
        if (waits++ == 0) {
            if (keeping && input.consumed() == consumedAtLook) {
                input.makeRoom(Subprocess.OUTPUT_LIMIT);
            }
            watch();
        }
    }

    void waitEnded() {
        if (--waits == 0) {
            scheduler.cancel(timer);
            input.makeRoom(0);
        }
    }

    private void watch() {
        if (nextLook <= scheduler.now()) {
            look();
        }
        timer = scheduler.after(Duration.ofNanos(nextLook - scheduler.now()), this::watch);
    }

    private void look() {
        boolean wasRead = input.consumed() != consumedAtLook;
        hasReader |= wasRead;
        keeping = !wasRead && (keeping || input.isPaused());
        // A reader that waits for a large piece consumes nothing, but its buffer grows.
        boolean stuck = input.isPaused() && input.buffer.size() == sizeAtLook;
        if (keeping && !input.makeRoom(Subprocess.OUTPUT_LIMIT) && stuck && !warned) {
            warned = true;
            Log.warn(
                    "A task waits for a child that cannot exit, since nobody reads " + pipe + ", and "
                            + input.buffer.size() + " bytes of it wait. Read it, or use Stdio.DEVNULL",
                    null);
        }
        noteLook();
    }

    private void noteLook() {
        consumedAtLook = input.consumed();
        sizeAtLook = input.buffer.size();
        nextLook = Clock.plus(scheduler.now(), hasReader ? PATIENCE_WITH_READER : PATIENCE);
    }
}
