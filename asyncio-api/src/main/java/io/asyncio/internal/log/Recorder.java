package io.asyncio.internal.log;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;

/** The only class that names the flight recorder, which a trimmed runtime may lack. */
final class Recorder {
    private Recorder() {}

    @Name("io.asyncio.SlowStep")
    @Label("Slow Step")
    @Description("A task or callback held its event loop for long")
    @Category("asyncio")
    @Threshold("20 ms")
    @StackTrace(false)
    static final class SlowStep extends Event {
        @Label("Loop")
        String loop = "";

        @Label("What Ran")
        String subject = "";
    }

    /** Kept apart, so that asking does not load the event's class, which starts the recorder's machinery. */
    private static final class Events {
        static boolean areEnabled() {
            return new SlowStep().isEnabled();
        }
    }

    static boolean wantsSlowSteps() {
        return FlightRecorder.isInitialized() && Events.areEnabled();
    }

    static Object begin() {
        SlowStep event = new SlowStep();
        event.begin();
        return event;
    }

    static void end(Object begun, Object loop, StepTimer.Subject subject) {
        SlowStep event = (SlowStep) begun;
        event.end();
        if (event.shouldCommit()) {
            event.loop = loop.toString();
            event.subject = subject.describeStep();
            event.commit();
        }
    }
}
