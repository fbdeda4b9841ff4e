package io.asyncio.internal.pipe;

import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.Closeable;
import java.io.IOException;

/**
 * A wire over one of the JDK's blocking streams, which cannot be selected. A thread of its own makes the blocking
 * calls, one for each request of the loop, and closes the stream at the end.
 */
abstract class BlockingWire extends PipeWire {
    private boolean waiting;

    BlockingWire(Scheduler scheduler, String name) {
        super(scheduler, name);
    }

    /** Tells the thread that there will be no more requests. {@code busy} says whether it has one. */
    abstract void stop(boolean busy);

    final boolean isWaiting() {
        return waiting;
    }

    /** Notes whether the thread owes the loop an answer. */
    final void setWaiting(boolean owed) {
        if (waiting != owed) {
            waiting = owed;
            scheduler.countOutsideWaits(owed ? 1 : -1);
        }
    }

    /** Frees a thread that is blocked in {@code stream}, as far as an interrupt or a close can. */
    static void unblock(Thread blocked, Closeable stream, long patienceMillis) {
        Pools.startThread("asyncio-pipe-closer", () -> {
            try {
                blocked.join(patienceMillis);
                if (blocked.isAlive()) {
                    blocked.interrupt();
                    stream.close();
                }
            } catch (IOException | InterruptedException abandoned) {
                // The transport has ended, so there is nobody to tell and nothing more to lose.
            }
        });
    }

    @Override
    final void release() {
        stop(waiting);
        setWaiting(false);
    }
}
