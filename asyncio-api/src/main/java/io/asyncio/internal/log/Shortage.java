package io.asyncio.internal.log;

import java.lang.ref.SoftReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A lack of memory, which may pass: it is often another thread that filled the heap, and that lets go when it fails. */
public final class Shortage {
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(30);
    private static final long GAP = TimeUnit.SECONDS.toNanos(5);
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long PATIENCE_FOR_ROOM = TimeUnit.SECONDS.toNanos(5);
    private static final int ROOM = 1 << 20;

    /** The JVM clears it before it runs out of memory. */
    private static volatile SoftReference<byte[]> canary = new SoftReference<>(new byte[0]);

    private long began = System.nanoTime();
    private long lastSeen = began - GAP;

    /** Linking a lambda wraps the error. */
    public static boolean isCauseOf(Throwable failure) {
        return failure instanceof OutOfMemoryError
                || (failure instanceof Error && failure.getCause() instanceof OutOfMemoryError);
    }

    /** Whether code may run for the first time. A lambda or a class that fails to link for lack of memory does so for good. */
    public static boolean hasRoom() {
        try {
            if (canary.get() == null) {
                canary = new SoftReference<>(new byte[ROOM]);
                canary = new SoftReference<>(new byte[0]);
            }
            return true;
        } catch (OutOfMemoryError notYet) {
            return false;
        }
    }

    /** Not for long, since it may be the caller's next step that frees the memory. */
    public static void awaitRoom() {
        for (long since = System.nanoTime(); !hasRoom() && System.nanoTime() - since < PATIENCE_FOR_ROOM; ) {
            LockSupport.parkNanos(PAUSE);
        }
    }

    /** Notes one more failure. */
    public boolean hasLastedTooLong() {
        long now = System.nanoTime();
        began = now - lastSeen >= GAP ? now : began;
        lastSeen = now;
        return now - began > PATIENCE;
    }

    /** Runs {@code work}, again and again while it fails for lack of memory, up to a limit. */
    public static void outlast(Runnable work) {
        for (long since = System.nanoTime(); ; LockSupport.parkNanos(PAUSE)) {
            try {
                awaitRoom();
                work.run();
                return;
            } catch (Error failure) {
                if (!isCauseOf(failure) || System.nanoTime() - since > PATIENCE) {
                    throw failure;
                }
            }
        }
    }
}
