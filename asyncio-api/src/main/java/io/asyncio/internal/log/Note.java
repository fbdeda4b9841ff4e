package io.asyncio.internal.log;

import org.jspecify.annotations.Nullable;

/** A place that a failure passed through. It is attached to the failure as suppressed. */
public final class Note extends Throwable {
    private final @Nullable TaskName task;

    /** The caller's place. Its frames are worked out only if someone asks for them. */
    public Note(String what, @Nullable TaskName byTask) {
        super(what, null, false, true);
        task = byTask;
    }

    /** Another place than the caller's. */
    public static Note at(String what, StackTraceElement[] stack) {
        Note note = new Note(what, null);
        note.setStackTrace(stack);
        return note;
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
