package io.asyncio.internal.jvm;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Has a loop on a virtual thread share its carrier. A busy loop and its tasks hand one carrier to and fro, and the JDK
 * would never give it to anyone else. A yield would get it right back, so the loop pauses.
 *
 * <p>That alone is not enough. A carrier serves one of the JDK's queues until that is empty, and loops that paused by
 * turns would keep the timers' queue filled. So whenever a loop's turn ends, those that wait for theirs pause once more.
 */
public final class CarrierTurns {
    private static final long TURN = TimeUnit.MILLISECONDS.toNanos(10);
    /** A shorter one can be over before the carrier has looked for other work. */
    private static final long PAUSE = TimeUnit.MICROSECONDS.toNanos(60);
    /** Time for one more loop to get the carrier and give it back. */
    private static final long PAUSE_PER_LOOP = TimeUnit.MICROSECONDS.toNanos(15);

    private static final AtomicInteger ENDED = new AtomicInteger();
    private static final AtomicInteger WAITING = new AtomicInteger();

    private long turn = turnNow();

    public void giveWayIfDue() {
        if (turnNow() == turn) {
            return;
        }
        WAITING.incrementAndGet();
        try {
            int ended = ENDED.incrementAndGet();
            // Longer than the others', which puts this loop behind them.
            boolean keptWaiting = pause(2);
            while (keptWaiting && ended != ENDED.get()) {
                ended = ENDED.get();
                keptWaiting = pause(1);
            }
        } finally {
            WAITING.decrementAndGet();
        }
        turn = turnNow();
    }

    /** The same for all loops, so that turns end together and the pauses for them are few. */
    private static long turnNow() {
        return System.nanoTime() / TURN;
    }

    /** Returns whether it lasted into another turn. If not, a carrier was free. */
    private static boolean pause(int times) {
        long began = turnNow();
        long nanos = times * Math.min(PAUSE + PAUSE_PER_LOOP * WAITING.get(), TURN / 8);
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
        return turnNow() != began;
    }
}
