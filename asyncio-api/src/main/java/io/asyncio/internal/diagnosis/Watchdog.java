package io.asyncio.internal.diagnosis;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Loops;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches the open loops from one thread, which lives only while there are some. A loop cannot report its own stall,
 * and must not even try: the task that blocks it may be waiting for the logger.
 */
public final class Watchdog {
    private static final int ROUNDS_A_SECOND = 4;
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1) / ROUNDS_A_SECOND;
    private static final long STALL = TimeUnit.SECONDS.toNanos(1);

    private static volatile @Nullable Thread thread;

    private static volatile @Nullable Companion companion;

    /** Something that lives as long as the watchdog, from its first second on. It is called on that thread. */
    public interface Companion {
        /** Returns false to be tried again later. */
        boolean start();

        void stop();
    }

    private Watchdog() {}

    public static void accompany(Companion with) {
        companion = with;
    }

    /** Starts a loop that is fully made, and watches it until it closes. */
    public static synchronized void watch(Scheduler scheduler) {
        scheduler.resources().atClose(Watchdog::retireIfIdle);
        scheduler.start();
        if (thread == null) {
            Thread started = new Thread(null, Watchdog::patrol, "asyncio-watchdog", 0, false);
            started.setDaemon(true);
            thread = started;
            started.start();
        }
    }

    private static synchronized void retireIfIdle() {
        if (Loops.open().stream().allMatch(Scheduler::isClosed)) {
            Thread retired = thread;
            thread = null;
            DroppedWriters.clear();
            LockSupport.unpark(retired);
        }
    }

    private static void patrol() {
        Companion started = null;
        Map<Scheduler, Watch> watches = new WeakHashMap<>();
        for (long round = 1; thread == Thread.currentThread(); round++) {
            LockSupport.parkNanos(PERIOD);
            Thread.interrupted();
            inspectAll(watches);
            if (started == null && round % ROUNDS_A_SECOND == 0) {
                started = startCompanion();
            }
        }
        if (started != null) {
            started.stop();
        }
    }

    private static void inspectAll(Map<Scheduler, Watch> watches) {
        DroppedWriters.inspect(System.nanoTime());
        for (Scheduler scheduler : Loops.open()) {
            try {
                watches.computeIfAbsent(scheduler, unseen -> new Watch()).inspect(scheduler, System.nanoTime());
            } catch (Throwable e) {
                Log.error("The watchdog could not inspect a loop", e);
            }
        }
        // A loop that was collected never closes.
        retireIfIdle();
    }

    private static @Nullable Companion startCompanion() {
        Companion wanted = companion;
        try {
            return wanted != null && wanted.start() ? wanted : null;
        } catch (RuntimeException | LinkageError failure) {
            companion = null;
            Log.warn("The loops cannot be reached through JMX", failure);
            return null;
        }
    }

    private static final class Watch {
        private long step;
        private long stepSeenAt;
        private boolean reported;

        void inspect(Scheduler scheduler, long now) {
            scheduler.stepTimer().noticeRecording();
            scheduler.unretrieved().inspect(now);
            long current = scheduler.steps.get();
            if (current != step) {
                step = current;
                stepSeenAt = now;
                reported = false;
            } else if (current % 2 == 1 && !reported && now - stepSeenAt >= STALL) {
                reported = true;
                StallReport.log(scheduler, () -> scheduler.steps.get() == current);
            }
        }
    }
}
