package io.asyncio.internal.log;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Times each step of a loop, while debug mode or a flight recording wants to hear of slow ones. */
public final class StepTimer {
    /** What ran in a step. */
    public interface Subject {
        /** Names it for a report. Called on the loop's thread, just after the step. */
        String describeStep();
    }

    private static final boolean HAS_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private final Object loop;
    private volatile boolean debug = Boolean.getBoolean("io.asyncio.debug");
    private volatile Duration threshold = Duration.ofMillis(100);
    private volatile boolean recording = isRecording();

    /** The one field that a step reads when nothing is timed. A change may take a while to be seen. */
    private boolean on = debug || recording;

    private boolean timing;
    private long began;
    private @Nullable Subject subject;
    private @Nullable Object event;

    public StepTimer(Object loop) {
        this.loop = loop;
    }

    public boolean isDebug() {
        return debug;
    }

    public synchronized void setDebug(boolean debug) {
        this.debug = debug;
        on = debug || recording;
    }

    public Duration threshold() {
        return threshold;
    }

    public void setThreshold(Duration threshold) {
        this.threshold = threshold;
    }

    /** The watchdog calls this, so that steps need not ask the recorder. */
    public synchronized void noticeRecording() {
        if (recording != isRecording()) {
            recording = !recording;
            on = debug || recording;
        }
    }

    private static boolean isRecording() {
        return HAS_RECORDER && Recorder.wantsSlowSteps();
    }

    public void begin() {
        if (on) {
            timing = true;
            began = System.nanoTime();
            event = recording ? Recorder.begin() : null;
        }
    }

    /** Says what this step runs. The first to say so counts. */
    public void running(Subject what) {
        if (timing && subject == null) {
            subject = what;
        }
    }

    public void end() {
        if (timing) {
            report();
        }
    }

    private void report() {
        long took = System.nanoTime() - began;
        Subject what = subject != null ? subject : () -> "The loop's own work";
        timing = false;
        subject = null;
        if (event != null) {
            Recorder.end(event, loop, what);
            event = null;
        }
        if (debug && took >= TimeUnit.NANOSECONDS.convert(threshold)) {
            Log.warn(
                    what.describeStep() + " held " + loop + " for " + TimeUnit.NANOSECONDS.toMillis(took) + " ms",
                    null);
        }
    }
}
