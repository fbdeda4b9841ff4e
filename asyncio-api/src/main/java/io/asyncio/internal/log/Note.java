package io.asyncio.internal.log;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A place that a failure passed through. It is attached to the failure as suppressed. */
public final class Note extends Throwable {
    /** One failure can reach any number of waiters. */
    private static final int MOST_PER_FAILURE = 8;

    /** A count copies all that a failure suppressed, which for a group's may be as many as it has waiters. */
    private static volatile WeakReference<@Nullable Throwable> lastFull = new WeakReference<>(null);

    private final @Nullable TaskName task;

    /** The caller's place. Its frames are worked out only if someone asks for them. */
    public Note(String what, @Nullable TaskName byTask) {
        super(what, null, false, true);
        task = byTask;
        super.fillInStackTrace();
    }

    private Note(String what) {
        super(what, null, false, true);
        task = null;
    }

    /** Another place than the caller's. */
    public static Note at(String what, StackTraceElement[] stack) {
        Note note = new Note(what);
        note.setStackTrace(stack);
        return note;
    }

    /** Left to the constructor that needs it. */
    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It touches nothing.
    public Throwable fillInStackTrace() {
        return this;
    }

    /**
     * Says in {@code failure}, if there is room, that {@code waiter} awaited it at the caller's place. The JIT inlines
     * the methods of throwables only into each other, so here they are one call, and add nothing to the caller's size.
     */
    public static void addAwaited(Throwable failure, TaskName waiter) {
        // Both calls on the failure take this lock, which is cheap to take again.
        synchronized (failure) {
            if (hasRoomIn(failure)) {
                failure.addSuppressed(new Note("awaited", waiter));
            }
        }
    }

    public static boolean hasRoomIn(Throwable failure) {
        if (lastFull.refersTo(failure)) {
            return false;
        }
        int notes = 0;
        for (Throwable each : failure.getSuppressed()) {
            notes += each instanceof Note ? 1 : 0;
        }
        if (notes >= MOST_PER_FAILURE) {
            lastFull = new WeakReference<>(failure);
        }
        return notes < MOST_PER_FAILURE;
    }

    @Override
    public String getMessage() {
        return super.getMessage() + (task == null ? "" : " by task '" + task + "'");
    }

    /** From the user's innermost frame, if it has one. */
    @Override
    public StackTraceElement[] getStackTrace() {
        StackTraceElement[] whole = super.getStackTrace();
        StackTraceElement[] users = Frames.ofUser(whole);
        return users.length > 0 ? users : whole;
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // A trace should show the words, not a class to look up.
    public String toString() {
        return getMessage();
    }
}
