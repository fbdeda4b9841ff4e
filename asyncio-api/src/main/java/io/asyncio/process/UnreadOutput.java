package io.asyncio.process;

import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.internal.transport.MemoryBudget;
import io.asyncio.net.Transport;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches one output of a child while a task waits for the exit. A child cannot exit while it waits to write, so output
 * that nobody is reading is kept for later. Output that is being read keeps its back-pressure.
 */
final class UnreadOutput implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final int MOST_KEPT = (int) Math.min(Subprocess.OUTPUT_LIMIT, MemoryBudget.LIMIT / 4);

    private final Scheduler scheduler;
    private @Nullable Timer timer;

    /** {@code pipe} is null for an output that is not one. */
    UnreadOutput(Scheduler scheduler, @Nullable Transport pipe) {
        this.scheduler = scheduler;
        if (pipe != null) {
            watch(pipe);
        }
    }

    private void watch(Transport pipe) {
        ByteInput input = ByteInput.of(pipe);
        long consumed = input.consumed();
        timer = scheduler.after(PATIENCE, () -> {
            boolean stuck = input.isFull() && input.consumed() == consumed && !input.isStarved();
            if (!stuck || input.makeRoom(MOST_KEPT)) {
                watch(pipe);
            } else {
                Log.warn(
                        "A task waits for a child that cannot exit, since nobody reads " + pipe + ", and more than "
                                + MOST_KEPT + " bytes of it wait. Read it, or start the child with Stdio.DEVNULL",
                        null);
            }
        });
    }

    @Override
    public void close() {
        scheduler.cancel(timer);
    }
}
