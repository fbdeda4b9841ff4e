package io.asyncio.internal.diagnosis;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Note;
import io.asyncio.internal.log.TaskName;
import io.asyncio.internal.scheduler.TaskThread;
import java.util.Arrays;
import java.util.List;

/** Makes a failure's stack trace tell the user's story, with each place that awaited it. */
public final class Traces {
    /** One failure can reach any number of waiters. */
    private static final int MOST_NOTES = 8;

    private Traces() {}

    /** What was suppressed in {@code error}, other than our notes. */
    public static List<Throwable> suppressedIn(Throwable error) {
        return Arrays.stream(error.getSuppressed())
                .filter(each -> !(each instanceof Note))
                .toList();
    }

    /** Says in the trace of {@code failure} what was going on, and where. */
    public static void note(Throwable failure, String what, Throwable where) {
        failure.addSuppressed(Note.at(what, where.getStackTrace()));
    }

    /** The calling task is about to throw {@code failure}, which another task threw. No trace is worked out. */
    public static void passedOn(Throwable failure, TaskName waiter) {
        if (hasRoomForNote(failure)) {
            failure.addSuppressed(new Note("awaited", waiter));
        }
    }

    private static boolean hasRoomForNote(Throwable failure) {
        int notes = 0;
        for (Throwable each : failure.getSuppressed()) {
            notes += each instanceof Note ? 1 : 0;
        }
        return notes < MOST_NOTES;
    }

    /** As {@link #passedOn}, for a failure that the loop may have made. The trace of such a one leads with the caller. */
    public static <X extends Throwable> X awaitedHere(X failure) {
        if (!hasRoomForNote(failure)) {
            return failure;
        }
        TaskThread task = TaskThread.current();
        Note awaited = new Note("awaited", task == null ? null : task.body().name());
        StackTraceElement[] origin = failure.getStackTrace();
        if (origin.length == 0 || Frames.firstOfUser(origin).isPresent()) {
            failure.addSuppressed(awaited);
            return failure;
        }
        StackTraceElement[] here = awaited.getStackTrace();
        if (here.length > 0 && Frames.isUsers(here[0])) {
            failure.setStackTrace(here);
            failure.addSuppressed(Note.at("first thrown", origin));
        }
        return failure;
    }
}
