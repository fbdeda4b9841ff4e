package io.asyncio.internal.raw;

import static java.util.Objects.requireNonNull;

import io.asyncio.internal.os.ChannelPoller;
import io.asyncio.internal.scheduler.Job;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who waits on which of the JDK's channels: at most one callback or {@link SocketCall} for each direction. A channel
 * is registered only while someone waits, so that whoever is woken can close it, or hand it on, with effect at once.
 */
public final class ChannelWatches {
    private static final class Watch {
        final SelectableChannel channel;
        final Map<Readiness, Runnable> callbacks = new EnumMap<>(Readiness.class);
        final Map<Readiness, SocketCall<?>> calls = new EnumMap<>(Readiness.class);

        @Nullable
        SelectionKey key;

        Watch(SelectableChannel channel) {
            this.channel = channel;
        }

        int interest() {
            int operations = 0;
            for (Readiness side : Readiness.values()) {
                SocketCall<?> call = calls.get(side);
                if (callbacks.containsKey(side) || (call != null && call.wantsReadiness)) {
                    operations |= side.operationsOf(channel);
                }
            }
            return operations;
        }
    }

    private static final int MOST_EMPTY_LOOKS = 8;

    private final Scheduler scheduler;
    private final Map<SelectableChannel, Watch> watches = new HashMap<>();
    private @Nullable ChannelPoller poller;
    private int emptyLooks;

    private ChannelWatches(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public static ChannelWatches of(Scheduler scheduler) {
        return scheduler.local(ChannelWatches.class, ChannelWatches::new);
    }

    /** Opens the selector now, for a caller that could not deal with that failure at its first wait. */
    public void open() throws IOException {
        if (poller == null) {
            poller = new ChannelPoller(scheduler, this::lookInThisPass);
            scheduler.resources().atClose(this::close);
        }
    }

    public void addCallback(String method, SelectableChannel channel, Readiness side, Runnable callback) {
        check(method, channel, side);
        if (!channel.isOpen() || side.operationsOf(channel) == 0) {
            throw new IllegalArgumentException(method + " would never call back for " + channel + ", which "
                    + (channel.isOpen() ? "does not go in that direction" : "is closed"));
        }
        Watch watch = watchOf(channel);
        watch.callbacks.put(side, callback);
        updateNow(watch);
    }

    public boolean removeCallback(String method, SelectableChannel channel, Readiness side) {
        scheduler.checkThread("EventLoop." + method);
        Watch watch = watches.get(channel);
        if (watch == null || watch.callbacks.remove(side) == null) {
            return false;
        }
        updateNow(watch);
        return true;
    }

    /** Throws unless a call may use this side of the channel now. */
    void checkFree(String method, SelectableChannel channel, Readiness side) {
        check(method, channel, side);
        Watch watch = watches.get(channel);
        if (watch != null && watch.callbacks.containsKey(side)) {
            throw new IllegalStateException(method + " cannot use " + channel + " while a callback waits on it; call "
                    + (side == Readiness.READ ? "removeReader" : "removeWriter") + " first");
        }
    }

    private void check(String method, SelectableChannel channel, Readiness side) {
        scheduler.checkThread("EventLoop." + method);
        scheduler.checkNotClosing();
        if (!channel.isOpen()) {
            return;
        }
        if (channel.isBlocking()) {
            throw new IllegalArgumentException(method + " was given " + channel
                    + " in blocking mode, which would stall the loop; call configureBlocking(false) first");
        }
        if (ChannelPoller.isRegisteredElsewhere(channel, poller)) {
            throw new IllegalStateException(method + " cannot use " + channel + ": a transport, another loop or a"
                    + " Selector owns it, and the two would take each other's events. Go through its owner");
        }
        Watch watch = watches.get(channel);
        SocketCall<?> waiting = watch == null ? null : watch.calls.get(side);
        if (waiting != null) {
            throw new IllegalStateException(method + " cannot use " + channel + " while " + waiting.method
                    + " waits on it; await or cancel that call first");
        }
    }

    /** Gives the call its side of the channel, and watches that if the call wants it. */
    void hold(SocketCall<?> call) {
        Watch watch = watchOf(call.channel);
        watch.calls.put(call.side, call);
        updateNow(watch);
    }

    void release(SocketCall<?> call) {
        Watch watch = watches.get(call.channel);
        if (watch != null && watch.calls.remove(call.side, call)) {
            updateNow(watch);
        }
    }

    private Watch watchOf(SelectableChannel channel) {
        Watch watch = watches.get(channel);
        if (watch == null) {
            poller();
            watch = new Watch(channel);
            watches.put(channel, watch);
            scheduler.countOutsideWaits(1);
        }
        return watch;
    }

    private ChannelPoller poller() {
        try {
            open();
        } catch (IOException failure) {
            throw new UncheckedIOException("Could not open a selector", failure);
        }
        return requireNonNull(poller);
    }

    private void updateNow(Watch watch) {
        update(watch);
        poller().releaseCancelled();
    }

    /** Makes the selector agree with the watch. */
    private void update(Watch watch) {
        int interest = watch.interest();
        SelectionKey key = watch.key;
        try {
            if (key == null && interest != 0) {
                watch.key = poller().register(watch.channel, interest);
            } else if (key != null && interest != 0) {
                poller().change(key, interest);
            } else if (key != null) {
                poller().cancel(key);
                watch.key = null;
            }
        } catch (ClosedChannelException | CancelledKeyException closed) {
            channelClosed(watch);
        }
        if (watch.callbacks.isEmpty() && watch.calls.isEmpty() && watches.remove(watch.channel, watch)) {
            scheduler.countOutsideWaits(-1);
        }
    }

    /** The calls learn of it from their own next attempt. */
    private void channelClosed(Watch watch) {
        watch.callbacks.clear();
        watch.calls.values().forEach(SocketCall::attemptSoon);
        update(watch);
    }

    /** Behind the pass's jobs and ahead of its timers, as in CPython. */
    private void lookInThisPass() {
        scheduler.atEndOfPass(Job.of(this::look));
    }

    /** The callbacks run at once, so that nothing else can use up what made their channels ready. */
    private void look() {
        try {
            scheduler.runWithFollowers(this::dispatch);
        } finally {
            // Waking the selector's thread costs far more than a look, and a loop that is still busy often finds more.
            if (emptyLooks == 0 || (emptyLooks < MOST_EMPTY_LOOKS && scheduler.readyCount() > 0)) {
                scheduler.soon(this::lookInThisPass);
            } else {
                poller().resume();
            }
        }
    }

    private void dispatch() {
        ChannelPoller polled = poller();
        emptyLooks++;
        for (SelectionKey key : polled.takeReady()) {
            emptyLooks = 0;
            Watch watch = watches.get(key.channel());
            if (watch != null) {
                wake(watch, key);
            }
        }
        if (polled.hasLostKeys()) {
            watches.values().stream()
                    .filter(watch -> !watch.channel.isOpen())
                    .toList()
                    .forEach(this::channelClosed);
        }
        polled.releaseCancelled();
    }

    private void wake(Watch watch, SelectionKey key) {
        int ready;
        try {
            ready = key.readyOps();
        } catch (CancelledKeyException closed) {
            channelClosed(watch);
            return;
        }
        for (Readiness side : Readiness.values()) {
            if ((ready & side.operationsOf(watch.channel)) != 0) {
                Runnable callback = watch.callbacks.get(side);
                SocketCall<?> call = watch.calls.get(side);
                if (callback != null) {
                    scheduler.soon(() -> callIfStillWanted(watch, side, callback));
                } else if (call != null) {
                    call.attemptSoon();
                }
            }
        }
        update(watch);
    }

    @SuppressWarnings("ReferenceEquality")
    private void callIfStillWanted(Watch watch, Readiness side, Runnable callback) {
        if (watch.channel.isOpen() && watch.callbacks.get(side) == callback) {
            callback.run();
        }
        // The usual place for a close. Any other takes a search of all the watches to find.
        if (!watch.channel.isOpen() && watches.get(watch.channel) == watch) {
            channelClosed(watch);
            poller().releaseCancelled();
        }
    }

    private void close() {
        List<SocketCall<?>> waiting = new ArrayList<>();
        watches.values().forEach(watch -> waiting.addAll(watch.calls.values()));
        watches.clear();
        waiting.forEach(call -> call.giveUp("its loop was closed"));
        poller().close();
    }
}
