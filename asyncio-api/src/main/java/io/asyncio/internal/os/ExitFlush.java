package io.asyncio.internal.os;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Resources;
import io.asyncio.internal.scheduler.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends what a loop's transports have queued, when one of its tasks or callbacks calls {@code System.exit}: the pass that
 * would send it never ends. It is a shutdown hook for the sake of {@link #start}, which the JVM calls on the exiting
 * thread. That one holds the baton, and no other could use the loop's channels.
 */
public final class ExitFlush extends Thread {
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);
    private static final long LONGEST = TimeUnit.SECONDS.toNanos(30);
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(1);

    private ExitFlush() {
        super(null, null, "asyncio-exit", 0, false);
        setContextClassLoader(null);
    }

    public static ExitFlush install() {
        ExitFlush hook = new ExitFlush();
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException alreadyExiting) {
            // The loop is itself part of someone's clean-up.
        }
        return hook;
    }

    public void remove() {
        try {
            Runtime.getRuntime().removeShutdownHook(this);
        } catch (IllegalStateException alreadyExiting) {
            // It has done its work.
        }
    }

    @Override
    public synchronized void start() {
        try {
            Scheduler scheduler = Scheduler.running();
            if (scheduler != null) {
                Log.exitBegan();
                scheduler.onLoop(() -> flush(scheduler));
            }
        } catch (Throwable failure) {
            // It would keep the other hooks from starting.
            Log.error("Could not send the last output before the exit", failure);
        }
        super.start();
    }

    private static void flush(Scheduler scheduler) {
        long began = System.nanoTime();
        long movedAt = began;
        for (long before = Long.MAX_VALUE, left; (left = scheduler.resources().sendForExit()) > 0; before = left) {
            long now = System.nanoTime();
            movedAt = left < before ? now : movedAt;
            if (now - movedAt > PATIENCE || now - began > LONGEST) {
                break;
            }
            scheduler.driver().pollForExit();
            LockSupport.parkNanos(PAUSE);
        }
        scheduler.resources().snapshot().forEach(Resources.Resource::exit);
        scheduler.driver().pollForExit();
    }
}
