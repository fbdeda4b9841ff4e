package io.asyncio.internal.log;

/** A place that a failure passed through. It is attached to the failure as suppressed. */
public final class Note extends Throwable {
    /** The caller's place. Its frames are worked out only if someone asks for them. */
    public Note(String what) {
        super(what, null, false, true);
    }

    public Note(String what, StackTraceElement[] stack) {
        this(what);
        setStackTrace(stack);
    }

    @Override
    public StackTraceElement[] getStackTrace() {
        return Frames.belowLibrarys(super.getStackTrace());
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // A trace should show the words, not a class to look up.
    public String toString() {
        return String.valueOf(getMessage());
    }
}
