package io.asyncio.netty.internal.repair;

import io.asyncio.internal.scheduler.Scheduler;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.nio.channels.NotYetConnectedException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Netty's io_uring transport can miss a reset for good. If it comes together with data, as it does while reading is
 * off, Netty reads the data, finds the socket empty, and then waits for an event that it has had already.
 */
public final class UringRepair {
    private static final long CHECK_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SHORTEST_TIMER_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Channel channel;
    private final Checks checks;
    private boolean queued;
    private long dueAt;
    private boolean heardSinceQueued;

    private UringRepair(Channel channel, Checks checks) {
        this.channel = channel;
        this.checks = checks;
    }

    /** Null for a kind of channel that needs no repair. */
    public static @Nullable UringRepair of(Channel channel, Scheduler scheduler) {
        boolean affected = channel.getClass().getName().equals("io.netty.channel.uring.IoUringSocketChannel");
        return affected
                ? new UringRepair(channel, scheduler.local(Checks.class, unused -> new Checks(channel.eventLoop())))
                : null;
    }

    /** Reading was just turned on. */
    public void readingResumed() {
        if (channel.isActive()) {
            repeatEventIfReset(channel);
        }
    }

    /** A batch of input is over. Looks once the channel has fallen silent, since a look costs a system call. */
    public void inputArrived() {
        if (queued) {
            heardSinceQueued = true;
        } else if (channel.isActive()) {
            checks.add(this);
        }
    }

    private void checkIfSilent() {
        queued = false;
        if (heardSinceQueued) {
            heardSinceQueued = false;
            inputArrived();
        } else {
            readingResumed();
        }
    }

    private static void repeatEventIfReset(Channel channel) {
        Socket socket = new Socket(((UnixChannel) channel).fd().intValue());
        if (socket.remoteAddress() == null) {
            try {
                socket.shutdown(true, false);
            } catch (IOException | NotYetConnectedException expected) {
                // Linux refuses, but wakes those who wait. The unread data and the error stay for them.
            }
        }
    }

    /** One loop's looks that are to come. All have the same delay, so a queue and one timer serve them. */
    private static final class Checks {
        private final EventLoop netty;
        private final ArrayDeque<UringRepair> waiting = new ArrayDeque<>();
        private boolean timerSet;

        Checks(EventLoop netty) {
            this.netty = netty;
        }

        void add(UringRepair repair) {
            waiting.add(repair);
            repair.queued = true;
            repair.dueAt = System.nanoTime() + CHECK_DELAY_NANOS;
            setTimer();
        }

        private void setTimer() {
            if (!timerSet && !waiting.isEmpty()) {
                long delay = Math.max(waiting.element().dueAt - System.nanoTime(), SHORTEST_TIMER_NANOS);
                netty.schedule(this::runDue, delay, TimeUnit.NANOSECONDS);
                timerSet = true;
            }
        }

        private void runDue() {
            try {
                for (long now = System.nanoTime(); !waiting.isEmpty() && waiting.element().dueAt - now <= 0; ) {
                    waiting.remove().checkIfSilent();
                }
            } finally {
                timerSet = false;
                setTimer();
            }
        }
    }
}
