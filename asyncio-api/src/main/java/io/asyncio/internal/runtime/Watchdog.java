package io.asyncio.internal.runtime;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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
    private static final List<Watch> WATCHES = new CopyOnWriteArrayList<>();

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

    /** The schedulers of all open loops. May be called from any thread. */
    public static List<Scheduler> watched() {
        List<Scheduler> open = new ArrayList<>();
        for (Watch watch : WATCHES) {
            Scheduler scheduler = watch.get();
            if (scheduler != null) {
                open.add(scheduler);
            }
        }
        return open;
    }

    static synchronized void watch(Scheduler scheduler) {
        WATCHES.add(new Watch(scheduler));
        if (thread == null) {
            Thread started = new Thread(null, Watchdog::patrol, "asyncio-watchdog", 0, false);
            started.setDaemon(true);
            thread = started;
            started.start();
        }
    }

    static synchronized void forget(@Nullable Scheduler scheduler) {
        WATCHES.removeIf(watch -> watch.refersTo(scheduler));
        if (WATCHES.isEmpty()) {
            Thread retired = thread;
            thread = null;
            LockSupport.unpark(retired);
        }
    }

    private static void patrol() {
        Companion started = null;
        for (long round = 1; thread == Thread.currentThread(); round++) {
            LockSupport.parkNanos(PERIOD);
            Thread.interrupted();
            for (Watch watch : WATCHES) {
                try {
                    watch.inspect(System.nanoTime());
                } catch (Throwable e) {
                    Log.error("The watchdog could not inspect a loop", e);
                }
            }
            if (started == null && round % ROUNDS_A_SECOND == 0) {
                started = startCompanion();
            }
        }
        if (started != null) {
            started.stop();
        }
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

    private static final class Watch extends WeakReference<Scheduler> {
        private long step;
        private long stepSeenAt;
        private boolean reported;

        Watch(Scheduler scheduler) {
            super(scheduler);
        }

        void inspect(long now) {
            Scheduler scheduler = get();
            if (scheduler == null) {
                forget(null);
                return;
            }
            scheduler.stepTimer().noticeRecording();
            scheduler.unretrieved().inspect(scheduler, now);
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
