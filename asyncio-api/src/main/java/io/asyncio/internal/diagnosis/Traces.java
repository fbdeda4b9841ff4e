package io.asyncio.internal.diagnosis;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.scheduler.TaskThread;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeoutException;

/** Makes a failure's stack trace tell the user's story: their frames first, and each place that awaited it. */
public final class Traces {
    /** One failure can reach any number of waiters. */
    private static final int MOST_NOTES = 8;

    private Traces() {}

    /** A place that a failure passed through. It is attached to the failure as suppressed. */
    private static final class Note extends Throwable {
        Note(String what, StackTraceElement[] stack) {
            super(what, null, false, true);
            setStackTrace(stack);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // A trace should show the words, not a class to look up.
        public String toString() {
            return String.valueOf(getMessage());
        }
    }

    /** What was suppressed in {@code error}, other than our notes. */
    public static List<Throwable> suppressedIn(Throwable error) {
        return Arrays.stream(error.getSuppressed())
                .filter(each -> !(each instanceof Note))
                .toList();
    }

    /** Says in the trace of {@code failure} what was going on, and where. */
    public static void note(Throwable failure, String what, Throwable where) {
        failure.addSuppressed(new Note(what, where.getStackTrace()));
    }

    /** Drops the library's frames from the top of a failure that it threw on purpose. A bug of its own keeps them. */
    public static <X extends Throwable> X leadWithUser(X failure) {
        boolean deliberate = failure instanceof IOException
                || failure instanceof TimeoutException
                || failure instanceof IllegalStateException
                || failure instanceof IllegalArgumentException
                || failure instanceof NoSuchElementException
                || failure.getClass().getPackageName().equals("io.asyncio");
        if (deliberate) {
            StackTraceElement[] stack = failure.getStackTrace();
            int skipped = 0;
            while (skipped < stack.length && Frames.isLibrarys(stack[skipped])) {
                skipped++;
            }
            if (skipped > 0 && skipped < stack.length && Frames.isUsers(stack[skipped])) {
                failure.setStackTrace(Arrays.copyOfRange(stack, skipped, stack.length));
            }
        }
        return failure;
    }

    /** The calling task is about to throw {@code failure}, which was first thrown elsewhere. */
    public static <X extends Throwable> X awaitedHere(X failure) {
        if (Arrays.stream(failure.getSuppressed())
                        .filter(Note.class::isInstance)
                        .count()
                >= MOST_NOTES) {
            return failure;
        }
        StackTraceElement[] here = Frames.ofUser(new Throwable().getStackTrace());
        if (here.length == 0) {
            return failure;
        }
        StackTraceElement[] origin = failure.getStackTrace();
        if (origin.length > 0 && Frames.firstOfUser(origin).isEmpty()) {
            failure.setStackTrace(here);
            failure.addSuppressed(new Note("first thrown", origin));
        } else {
            TaskThread task = TaskThread.current();
            failure.addSuppressed(new Note(
                    task == null ? "awaited" : "awaited by task '" + task.body().name() + "'", here));
        }
        return failure;
    }
}
