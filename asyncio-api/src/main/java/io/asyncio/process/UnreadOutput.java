package io.asyncio.process;

import io.asyncio.internal.flow.ByteInput;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.Timer;
import io.asyncio.net.Transport;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches one output of a child while a task waits for the exit. A child cannot exit while it waits to write, so output
 * that nobody is reading is kept for later. Output that is being read keeps its back-pressure.
 */
final class UnreadOutput implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    /** For output that was read during this wait, and so most likely has a reader that is only slow. */
    private static final Duration PATIENCE_WITH_READER = Duration.ofSeconds(30);

    private final Scheduler scheduler;
    private final @Nullable Transport pipe;
    private @Nullable Timer timer;
    private boolean hasReader;
    private boolean warned;

    /** {@code pipe} is null for an output that is not one. */
    UnreadOutput(Scheduler scheduler, @Nullable Transport pipe) {
        this.scheduler = scheduler;
        this.pipe = pipe;
        if (pipe != null) {
            watch(ByteInput.of(pipe));
        }
    }

    private void watch(ByteInput input) {
        long consumed = input.consumed();
        timer = scheduler.after(hasReader ? PATIENCE_WITH_READER : PATIENCE, () -> {
            if (input.consumed() != consumed) {
                hasReader = true;
            } else if (input.isPaused() && !input.makeRoom(Subprocess.OUTPUT_LIMIT) && !warned) {
                warned = true;
                Log.warn(
                        "A task waits for a child that cannot exit, since nobody reads " + pipe + ", and "
                                + input.buffer.size() + " bytes of it wait. Read it, or use Stdio.DEVNULL",
                        null);
            }
            watch(input);
        });
    }

    @Override
    public void close() {
        scheduler.cancel(timer);
        if (pipe != null) {
            ByteInput.of(pipe).makeRoom(0);
        }
    }
}
