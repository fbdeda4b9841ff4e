package io.asyncio.internal.transport;

import io.asyncio.internal.scheduler.Scheduler;
import io.asyncio.internal.scheduler.TaskThread;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One loop's transports that have output queued. */
public final class Writers {
    /** A backlog up to this is not worth keeping on the heap. */
    private static final long SMALL_BACKLOG = 1 << 20;

    private final Scheduler scheduler;

    /** The last to join. They are linked through the transports, since nearly every connection is here for life. */
    private @Nullable StreamTransport last;

    long directJobs;

    private Writers(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public static Writers of(Scheduler scheduler) {
        return scheduler.local(Writers.class, Writers::new);
    }

    void add(StreamTransport transport) {
        transport.earlierWriter = last;
        if (last != null) {
            last.laterWriter = transport;
        }
        last = transport;
    }

    /** Does nothing if it is not here. */
    void remove(StreamTransport transport) {
        StreamTransport earlier = transport.earlierWriter;
        StreamTransport later = transport.laterWriter;
        if (earlier != null) {
            earlier.laterWriter = later;
        }
        if (later != null) {
            later.earlierWriter = earlier;
        } else if (last == transport) {
            last = earlier;
        }
        transport.earlierWriter = null;
        transport.laterWriter = null;
    }

    private Iterable<StreamTransport> snapshot() {
        Deque<StreamTransport> all = new ArrayDeque<>();
        for (StreamTransport each = last; each != null; each = each.earlierWriter) {
            all.addFirst(each);
        }
        return all;
    }

    /**
     * Runs a job on the loop's thread that may use any wire directly, and lets it overtake no queued output. Most jobs
     * concern one connection, so the large backlogs of slow peers stay where they are. If the job turns out to have used
     * such a wire, its stream is out of order, and is cut.
     */
    public void runBehindOutput(Runnable job) {
        TaskThread caller = scheduler.runningTask();
        scheduler.onLoop(() -> runBehindOutput(job, caller));
    }

    private void runBehindOutput(Runnable job, @Nullable TaskThread caller) {
        Map<StreamTransport, BooleanSupplier> leftQueued = new LinkedHashMap<>();
        for (StreamTransport transport : snapshot()) {
            boolean concerned = transport.wire().isShared() && transport.wasJustWrittenBy(caller);
            if (concerned || transport.writeBufferSize() <= SMALL_BACKLOG) {
                transport.handOverOutput();
            } else {
                leftQueued.put(transport, transport.wire().watchForMeddling());
            }
        }
        try {
            job.run();
        } finally {
            directJobs++;
            leftQueued.forEach((transport, meddled) -> {
                if (transport.hasQueued() && meddled.getAsBoolean()) {
                    transport.cutOff("onLoop wrote to its channel or changed its pipeline, ahead of that backlog."
                            + " Wait for drain or resumeWriting first");
                }
            });
        }
    }
}
