package io.asyncio.internal.diagnosis;

import io.asyncio.internal.log.Frames;
import io.asyncio.internal.log.Note;
import io.asyncio.internal.scheduler.TaskThread;
import java.util.Arrays;
import java.util.List;

/** Makes a failure's stack trace tell the user's story, with each place that awaited it. */
public final class Traces {
    private Traces() {}

    /** What was suppressed in {@code error}, other than our notes. */
    public static List<Throwable> suppressedIn(Throwable error) {
        return Arrays.stream(error.getSuppressed())
                .filter(each -> !(each instanceof Note))
                .toList();
    }

    /** Says in the trace of {@code failure} what was going on, and where, if there is room. */
    public static void note(Throwable failure, String what, Throwable where) {
        if (Note.hasRoomIn(failure)) {
            failure.addSuppressed(Note.at(what, where.getStackTrace()));
        }
    }

    /** The caller is about to throw {@code failure}. If the loop made that, its trace comes to lead with the caller. */
    public static <X extends Throwable> X awaitedHere(X failure) {
        if (!Note.hasRoomIn(failure)) {
            return failure;
        }
        TaskThread task = TaskThread.current();
        Note awaited = new Note("awaited", task == null ? null : task.body().name());
        if (!isFromLoop(failure)) {
            failure.addSuppressed(awaited);
            return failure;
        }
        StackTraceElement[] origin = failure.getStackTrace();
        StackTraceElement[] here = awaited.getStackTrace();
        if (here.length > 0 && Frames.isUsers(here[0])) {
            failure.setStackTrace(here);
            failure.addSuppressed(Note.at("first thrown", origin));
        }
        return failure;
    }

    private static boolean isFromLoop(Throwable failure) {
        // The class first, since working out a trace costs more than all the rest of a failure.
        if (Frames.isUsers(failure.getClass().getName())) {
            return false;
        }
        StackTraceElement[] origin = failure.getStackTrace();
        return origin.length > 0 && Frames.firstOfUser(origin).isEmpty();
    }
}
