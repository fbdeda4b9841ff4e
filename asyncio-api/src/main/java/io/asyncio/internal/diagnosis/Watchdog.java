package io.asyncio.internal.diagnosis;

import io.asyncio.internal.jvm.VirtualThreads;
import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.os.ExitFlush;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Loops;
import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches the open loops from one thread, which ends just after the last of them. A loop cannot report its own stall,
 * and must not even try: the task that blocks it may be waiting for the logger.
 */
public final class Watchdog {
    private static final int ROUNDS_A_SECOND = 4;
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1) / ROUNDS_A_SECOND;
    private static final long STALL = TimeUnit.SECONDS.toNanos(1);

    /** A program may run one short loop after another, and starting this thread costs as much as such a run. */
    private static final long LINGER_MILLIS = 2;

    private static final AtomicLong LOOPS_OPENED = new AtomicLong();

    private static @Nullable Thread thread;
    private static volatile boolean needed;
    private static volatile @Nullable Companion companion;
    private static @Nullable ExitFlush exitFlush;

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
        scheduler.resources().atClose(() -> dismissIfIdle(scheduler));
        scheduler.start();
        needed = true;
        if (LOOPS_OPENED.incrementAndGet() == 1) {
            rehearse();
        }
        if (thread == null || !thread.isAlive()) {
            Map<Scheduler, Watch> watches = new WeakHashMap<>();
            thread = Pools.startThread("asyncio-watchdog", () -> patrol(watches));
        }
        if (exitFlush == null) {
            exitFlush = ExitFlush.install();
        }
    }

    private static synchronized void dismissIfIdle(@Nullable Scheduler ending) {
        if (Loops.open().stream().allMatch(open -> open == ending)) {
            needed = false;
            if (exitFlush != null) {
                exitFlush.remove();
                exitFlush = null;
            }
            DroppedWriters.clear();
            LockSupport.unpark(thread);
        }
    }

    /** Before the user's code runs, since a class that fails to initialise for lack of memory is lost for good. */
    private static void rehearse() {
        try {
            Shortage.hasRoom();
            Frames.usersLine();
            inspectAll(new WeakHashMap<>());
        } catch (OutOfMemoryError tooLate) {
            // The loops must be watched all the same.
        }
    }

    private static void patrol(Map<Scheduler, Watch> watches) {
        Companion started = null;
        boolean goesOn = true;
        for (long round = 1; goesOn; round++) {
            goesOn = awaitRound();
            if (!Shortage.hasRoom()) {
                continue;
            }
            try {
                inspectAll(watches);
                if (goesOn && started == null && round % ROUNDS_A_SECOND == 0) {
                    started = startCompanion();
                }
            } catch (Throwable failure) {
                // Most likely for lack of memory, so the next round tells of it.
                Log.missed(failure);
            }
        }
        if (started != null) {
            started.stop();
        }
    }

    /** Waits for a period. Returns false instead, and gives up its place, once no loop has come for a moment. */
    private static boolean awaitRound() {
        for (long due = System.nanoTime() + PERIOD, left = PERIOD; left > 0; left = due - System.nanoTime()) {
            if (!needed && !isNeededSoon()) {
                return false;
            }
            LockSupport.parkNanos(left);
            Thread.interrupted();
        }
        return true;
    }

    private static boolean isNeededSoon() {
        long before = LOOPS_OPENED.get();
        try {
            // No park, which the close of each of those loops would end.
            Thread.sleep(LINGER_MILLIS);
        } catch (InterruptedException hurried) {
            // Then it decides now.
        }
        synchronized (Watchdog.class) {
            boolean stays = needed || LOOPS_OPENED.get() != before;
            thread = stays ? thread : null;
            return stays;
        }
    }

    private static void inspectAll(Map<Scheduler, Watch> watches) {
        Log.catchUp();
        DroppedWriters.inspect(System.nanoTime());
        HoldUp.inspect(System.nanoTime());
        for (Scheduler scheduler : Loops.open()) {
            try {
                watches.computeIfAbsent(scheduler, unseen -> new Watch()).inspect(scheduler, System.nanoTime());
            } catch (RuntimeException e) {
                Log.error("The watchdog could not inspect a loop", e);
            }
        }
        // A loop that was collected never closes.
        dismissIfIdle(null);
    }

    /** A virtual thread that had no memory to park keeps its carrier instead. Woken, it parks again, and lets go. */
    private static void freeCarriers() {
        for (Scheduler scheduler : Loops.open()) {
            Thread loopThread = scheduler.loopThread();
            if (loopThread != null && VirtualThreads.isVirtual(loopThread)) {
                LockSupport.unpark(loopThread);
            }
            scheduler.owner().taskThreads().stream()
                    .filter(TaskThread::isPinned)
                    .forEach(task -> LockSupport.unpark(task.thread()));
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

    private static final class Watch {
        private long step = -1;
        private long stepSeenAt;
        private long nudgedAt;
        private long freedAt;
        private boolean reported;

        /** Ends as soon as it gets a carrier. The state of a loop's thread cannot tell: its poller needs one too. */
        private @Nullable Thread probe;

        void inspect(Scheduler scheduler, long now) {
            scheduler.stepTimer().noticeRecording();
            scheduler.unretrieved().inspect(now);
            long current = scheduler.steps.get();
            if (current != step) {
                step = current;
                stepSeenAt = now;
                nudgedAt = now;
                freedAt = now - STALL;
                reported = false;
                probe = null;
                return;
            }
            TaskThread task = scheduler.runningTask();
            if (task != null && VirtualThreads.awaitsCarrier(scheduler.loopThread()) && task.refuseIfPinned()) {
                return;
            }
            if (now - freedAt >= STALL && isStarved(scheduler)) {
                freedAt = now;
                freeCarriers();
            }
            if (current % 2 == 1 && !reported && now - stepSeenAt >= STALL) {
                reported = true;
                StallReport.log(scheduler, () -> scheduler.steps.get() == current);
            } else if (current % 2 == 0 && scheduler.isRunning() && now - nudgedAt >= STALL) {
                nudgedAt = now;
                scheduler.driver().inspect(scheduler.isPassDue());
                probeCarriers(scheduler);
            }
        }

        private boolean isStarved(Scheduler scheduler) {
            return VirtualThreads.awaitsCarrier(scheduler.batonHolder())
                    || VirtualThreads.awaitsCarrier(scheduler.loopThread())
                    || (probe != null && probe.isAlive());
        }

        private void probeCarriers(Scheduler scheduler) {
            Thread loopThread = scheduler.loopThread();
            if (probe != null && probe.isAlive()) {
                if (!reported) {
                    reported = true;
                    StallReport.logStarved(scheduler);
                }
            } else if (loopThread != null && VirtualThreads.isVirtual(loopThread)) {
                reported = false;
                probe = VirtualThreads.unstarted(() -> {});
                probe.start();
            }
        }
    }
}
