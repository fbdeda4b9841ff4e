package io.asyncio.netty.internal.loop;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.log.Shortage;
import io.asyncio.internal.os.Pools;
import io.asyncio.internal.scheduler.Clock;
import io.asyncio.internal.scheduler.Scheduler;
import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the scheduler from a task of a host's loop, a few microseconds of passes at a time.
 *
 * <p>That task is always scheduled with no delay, never executed. Netty then polls between any two turns, whereas a
 * chain of executed tasks would starve the host's I/O and hold up its shutdown.
 */
public final class AttachedDriver implements NettyDriver {
    private static final long SENTINEL_DAYS = 100 * 365;

    private final EventLoop netty;
    private final Runnable turn = sparingHost(this::turn);
    private final Runnable wake = sparingHost(this::workAdded);
    private final Runnable ring = sparingHost(this::ring);

    // The watchdog's, linked while there is memory.
    private final Runnable nudge = sparingHost(this::turnAfresh);
    private final Runnable bury = this::bury;

    /** An {@link EmbeddedChannel}'s loop has no thread: it claims every caller. We take the one that attached. */
    private final @Nullable Thread borrowedThread;

    @SuppressWarnings("NullAway.Init") // Set by start, before any other call.
    private Scheduler scheduler;

    /** Stands in for a host's thread that has died without notice. */
    private volatile @Nullable Thread heir;

    private boolean turnScheduled;
    private @Nullable Runnable shutdownAfterTurn;
    private @Nullable ScheduledFuture<?> alarm;
    private long alarmTime;

    public AttachedDriver(EventLoop netty) {
        this.netty = netty;
        boolean embedded = netty.getClass().getPackage().equals(EmbeddedChannel.class.getPackage());
        this.borrowedThread = embedded ? Thread.currentThread() : null;
    }

    @Override
    public EventLoop netty() {
        return netty;
    }

    @Override
    public void start(Scheduler started) {
        scheduler = started;
    }

    /**
     * Runs {@code action} on the host's thread when it shuts down. Netty then cancels its timers, which is the one
     * signal that every loop gives on its own thread. The timer also keeps an auto-scaling loop from changing threads.
     */
    public void atHostShutdown(Runnable action) {
        Runnable install = () -> {
            try {
                netty.schedule(() -> {}, SENTINEL_DAYS, TimeUnit.DAYS).addListener(cancelled -> shutDown(action));
            } catch (RejectedExecutionException shutDownAlready) {
                action.run();
            }
        };
        netty.execute(install);
    }

    /** An old {@link EmbeddedChannel} shuts down inside its close, which a task or a callback may be calling. */
    private void shutDown(Runnable action) {
        if (scheduler.nesting() == 0) {
            action.run();
        } else {
            shutdownAfterTurn = action;
            workAdded();
        }
    }

    @Override
    public boolean isLoopThread() {
        return borrowedThread == null
                ? netty.inEventLoop() || heir == Thread.currentThread()
                : borrowedThread == Thread.currentThread();
    }

    @Override
    public boolean hasThreadToItself() {
        return borrowedThread == null;
    }

    @Override
    public void workAdded() {
        if (turnScheduled) {
            return;
        }
        if (borrowedThread != null) {
            turnScheduled = true;
            // So that one runPendingTasks runs all that there is to run.
            execute(turn);
        } else {
            schedule(turn, 0);
            turnScheduled = true;
        }
    }

    @Override
    public void wakeUp() {
        execute(wake);
    }

    @Override
    public void inspect(boolean overdue) {
        if (borrowedThread != null || heir != null) {
            return;
        }
        if (hasHostDied()) {
            Thread closer = Pools.newThread("asyncio-heir", bury);
            heir = closer;
            closer.start();
        } else if (overdue || scheduler.causeOfRuin() != null) {
            execute(nudge);
        }
    }

    private void bury() {
        endLoudly("its host has died", null);
    }

    private void turnAfresh() {
        clearAlarm();
        turn();
    }

    /** A loop that runs out of memory as it shuts down never counts as terminated. */
    private boolean hasHostDied() {
        Thread last = scheduler.loopThread();
        return netty.isTerminated()
                || (last != null && !last.isAlive() && (netty.isShuttingDown() || netty.inEventLoop(last)));
    }

    private void endLoudly(String reason, @Nullable Throwable cause) {
        scheduler.owner().closeWithHost();
        Log.error(scheduler + " was closed, with its tasks and connections, because " + reason, cause);
    }

    /** Netty would log a lack of memory, fail at that too, and end its loop. The watchdog has the next pass run. */
    private static Runnable sparingHost(Runnable work) {
        return () -> {
            try {
                work.run();
            } catch (OutOfMemoryError shortage) {
                Log.missed(shortage);
            }
        };
    }

    private void turn() {
        turnScheduled = false;
        // An EmbeddedChannel runs its tasks inside a write or a close, so this can come in the middle of a callback.
        if (scheduler.isTurning() || !scheduler.isBetweenCallbacks()) {
            if (!scheduler.isClosed()) {
                schedule(wake, 0);
            }
            return;
        }
        scheduler.pacer().polled();
        do {
            scheduler.runTimers();
            scheduler.runReady();
        } while (scheduler.skipsPoll());
        if (shutdownAfterTurn != null) {
            shutdownAfterTurn.run();
            return;
        }
        Throwable ruin = scheduler.causeOfRuin();
        if (ruin != null) {
            Shortage.awaitRoom();
            endLoudly("its own work failed for lack of memory. Attach again to go on", ruin);
            return;
        }
        long nanos = scheduler.pollNanos();
        if (nanos == 0) {
            workAdded();
        } else if (nanos != Clock.NEVER) {
            setAlarm(Math.min(nanos, TimeUnit.DAYS.toNanos(1)));
        }
    }

    /** An alarm that is set too early stays: a needless pass costs less than moving it for every timeout. */
    private void setAlarm(long nanos) {
        long time = System.nanoTime() + nanos;
        if (alarm != null) {
            if (alarmTime - time <= 0) {
                return;
            }
            clearAlarm();
        }
        alarm = schedule(ring, nanos);
        alarmTime = time;
    }

    private void clearAlarm() {
        ScheduledFuture<?> set = alarm;
        alarm = null;
        if (set != null) {
            set.cancel(false);
        }
    }

    private void ring() {
        alarm = null;
        if (!turnScheduled) {
            turn();
        }
    }

    private void execute(Runnable task) {
        try {
            netty.execute(task);
        } catch (RejectedExecutionException shutDown) {
            // The shutdown action ends what is left.
        }
    }

    private @Nullable ScheduledFuture<?> schedule(Runnable task, long nanos) {
        try {
            return netty.schedule(task, nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException shutDown) {
            return null;
        }
    }

    /** The Netty loop that runs on the calling thread, if one does. */
    public static @Nullable EventLoop hostOfThisThread() {
        return ThreadExecutorMap.currentExecutor() instanceof EventLoop host ? host : null;
    }
}
