package io.asyncio.internal.os;

import io.asyncio.internal.log.Log;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A selector for users' own channels and children's pipes, which works beside any kind of loop.
 *
 * <p>Its thread only waits. When a channel is ready or was closed, the thread tells the loop and rests until
 * {@link #resume}; the loop asks the selector itself, so what it hears is never stale. Every method is for the loop.
 */
public final class ChannelPoller {
    /** Closing a channel does not wake its selector, so the thread looks this often. */
    private static final long CLOSE_CHECK_MILLIS = 50;

    /** Hearing of so few ready channels again and again costs less than muting them. */
    private static final int FEW = 16;

    private final Selector selector;

    /** Ready keys that are not watched until {@link #takeReady}, with the operations that they are to get back. */
    private final Map<SelectionKey, Integer> muted = new HashMap<>();

    private final Semaphore turns = new Semaphore(1);

    /** Held by the loop to keep the thread from going back into its select. A task can safely wait for a monitor. */
    private final Object gate = new Object();

    private final Thread thread;

    /** The keys that the loop has made and not cancelled. If the selector has fewer, a channel was closed. */
    private volatile int expectedKeys;

    /** An event in itself, since the thread cannot find those keys ready. */
    private volatile boolean hasMuted;

    private boolean hasCancelledKeys;

    /** From an event until {@link #resume}. The thread is then in no select, and its next one sees every change. */
    private boolean resting;

    public ChannelPoller(Scheduler scheduler, Runnable onEvent) throws IOException {
        selector = Selector.open();
        Runnable tell = () -> {
            resting = true;
            onEvent.run();
        };
        thread = Pools.startThread("asyncio-selector", () -> watch(scheduler, tell));
    }

    /** Whether a selector other than this one has the channel. */
    public static boolean isRegisteredElsewhere(SelectableChannel channel, @Nullable ChannelPoller poller) {
        return channel.isRegistered() && (poller == null || channel.keyFor(poller.selector) == null);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the loop writes it.
    public SelectionKey register(SelectableChannel channel, int operations) throws ClosedChannelException {
        if (channel.keyFor(selector) != null) {
            releaseCancelled();
        }
        SelectionKey key = channel.register(selector, operations);
        expectedKeys++;
        endSelect();
        return key;
    }

    public void change(SelectionKey key, int operations) {
        if (key.isValid() && muted.containsKey(key)) {
            muted.put(key, operations);
        } else if (key.interestOps() != operations) {
            key.interestOps(operations);
            endSelect();
        }
    }

    /** Follow it with {@link #releaseCancelled}. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the loop writes it.
    public void cancel(SelectionKey key) {
        expectedKeys--;
        key.cancel();
        hasCancelledKeys = true;
    }

    /** The JDK puts off the real close of a channel until its selector has let go of it, which this does now. */
    public void releaseCancelled() {
        List<SelectionKey> ready = hasCancelledKeys ? selectNow() : List.of();
        if (ready.size() <= FEW) {
            return;
        }
        // That takes a select, and many releases in one pass would each gather all that is ready.
        for (SelectionKey key : ready) {
            try {
                muted.put(key, key.interestOpsAnd(0));
            } catch (CancelledKeyException closed) {
                // It is found as a lost key.
            }
        }
        hasMuted = true;
        endSelect();
    }

    public List<SelectionKey> takeReady() {
        muted.forEach((key, operations) -> {
            try {
                key.interestOps(operations);
            } catch (CancelledKeyException gone) {
                // Nobody waits on it any more.
            }
        });
        muted.clear();
        hasMuted = false;
        return selectNow();
    }

    private List<SelectionKey> selectNow() {
        synchronized (gate) {
            hasCancelledKeys = false;
            endSelect();
            List<SelectionKey> ready = new ArrayList<>();
            try {
                selector.selectNow(ready::add);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            // That may have used up a wake-up which the thread, on its way into a select, still needs.
            endSelect();
            return ready;
        }
    }

    public boolean hasLostKeys() {
        return selector.keys().size() < expectedKeys;
    }

    /** The loop has dealt with the last event. */
    public void resume() {
        resting = false;
        turns.release();
    }

    private void endSelect() {
        if (!resting) {
            selector.wakeup();
        }
    }

    /** Lets go of every channel, and closes none. */
    public void close() {
        thread.interrupt();
        try {
            selector.close();
        } catch (IOException failure) {
            Log.warn("Could not close the selector for raw sockets and pipes", failure);
        }
    }

    private void watch(Scheduler scheduler, Runnable onEvent) {
        try {
            do {
                turns.acquire();
                awaitEvent();
            } while (scheduler.submit(Job.of(onEvent)));
        } catch (InterruptedException | ClosedSelectorException closed) {
            // The loop is closing.
        } catch (IOException failure) {
            Log.error("The selector of " + scheduler + " failed, so its raw sockets and pipes are not served", failure);
        }
    }

    private void awaitEvent() throws IOException, InterruptedException {
        while (!Thread.interrupted()) {
            synchronized (gate) {
                if (hasMuted || hasLostKeys()) {
                    return;
                }
            }
            if (selector.select(key -> {}, expectedKeys == 0 ? 0 : CLOSE_CHECK_MILLIS) > 0) {
                return;
            }
        }
        throw new InterruptedException();
    }
}
