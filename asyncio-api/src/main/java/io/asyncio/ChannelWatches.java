package io.asyncio;

import io.asyncio.internal.runtime.ChannelPoller;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Scheduler;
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
 * Who waits on which of the user's channels: at most one callback or {@link SocketCall} for each direction. A channel
 * is registered only while someone waits, so that whoever is woken can close it, or hand it on, with effect at once.
 */
final class ChannelWatches {
    private static final class Watch {
        final SelectableChannel channel;
        final Map<Readiness, Callbacks.Soon> callbacks = new EnumMap<>(Readiness.class);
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

    private final EventLoop loop;
    private final Map<SelectableChannel, Watch> watches = new HashMap<>();
    private @Nullable ChannelPoller poller;

    ChannelWatches(EventLoop loop) {
        this.loop = loop;
    }

    void addCallback(String method, SelectableChannel channel, Readiness side, Action callback) {
        check(method, channel, side);
        if (!channel.isOpen() || side.operationsOf(channel) == 0) {
            throw new IllegalArgumentException(method + " would never call back for " + channel + ", which "
                    + (channel.isOpen() ? "does not go in that direction" : "is closed"));
        }
        Callbacks.Soon handle =
                new Callbacks.Soon(loop, callback, loop.scheduler().copyVariables());
        Watch watch = watchOf(channel);
        Callbacks.Soon replaced = watch.callbacks.put(side, handle);
        if (replaced != null) {
            replaced.skip();
        }
        updateNow(watch);
    }

    boolean removeCallback(String method, SelectableChannel channel, Readiness side) {
        loop.scheduler().checkThread("EventLoop." + method);
        Watch watch = watches.get(channel);
        Callbacks.Soon removed = watch == null ? null : watch.callbacks.remove(side);
        if (watch == null || removed == null) {
            return false;
        }
        removed.skip();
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
        Scheduler scheduler = loop.scheduler();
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
            loop.scheduler().countOutsideWaits(1);
        }
        return watch;
    }

    private ChannelPoller poller() {
        if (poller == null) {
            try {
                poller = new ChannelPoller(loop.scheduler(), this::dispatch);
            } catch (IOException failure) {
                throw new UncheckedIOException("Could not open a selector for raw sockets", failure);
            }
            loop.atClose.add(this::close);
        }
        return poller;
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
            loop.scheduler().countOutsideWaits(-1);
        }
    }

    /** The calls learn of it from their own next attempt. */
    private void channelClosed(Watch watch) {
        watch.callbacks.values().forEach(Job::skip);
        watch.callbacks.clear();
        watch.calls.values().forEach(SocketCall::attemptSoon);
        update(watch);
    }

    private void dispatch() {
        ChannelPoller polled = poller();
        try {
            for (SelectionKey key : polled.takeReady()) {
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
        } finally {
            // Behind the callbacks, which may use up what made their channels ready.
            loop.scheduler().enqueue(Job.of(polled::resume));
        }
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
                Callbacks.Soon callback = watch.callbacks.get(side);
                SocketCall<?> call = watch.calls.get(side);
                if (callback != null) {
                    loop.scheduler().enqueue(Job.of(() -> callIfStillWanted(watch.channel, callback)));
                } else if (call != null) {
                    call.attemptSoon();
                }
            }
        }
        update(watch);
    }

    private static void callIfStillWanted(SelectableChannel channel, Callbacks.Soon callback) {
        if (channel.isOpen() && !callback.isCancelled()) {
            callback.run();
        }
    }

    private void close() {
        List<SocketCall<?>> waiting = new ArrayList<>();
        watches.values().forEach(watch -> waiting.addAll(watch.calls.values()));
        watches.clear();
        waiting.forEach(call -> call.cancel("its loop was closed"));
        poller().close();
    }
}
