package io.asyncio.internal.raw;

import io.asyncio.internal.os.Resolver;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.SelectableChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The future of one {@code sock…} call: tried at once, and again each time its channel is ready.
 *
 * <p>Those who wait for it run straight after the attempt that completes it. No cancellation can come between the two,
 * so input leaves the kernel only for a task that is sure to take it.
 */
final class SocketCall<T extends @Nullable Object> extends Operation<T> {
    /** One try, which does not block. It completes the call, or leaves it pending to wait for the channel. */
    interface Attempt<T extends @Nullable Object> {
        void make(Operation<T> call) throws IOException;
    }

    /** An attempt that needs an address. */
    interface AddressedAttempt<T extends @Nullable Object> {
        void make(Operation<T> call, SocketAddress resolved) throws IOException;
    }

    final String method;
    final SelectableChannel channel;
    final Readiness side;

    /** False while it waits for its turn on the loop, or for a look-up. */
    boolean wantsReadiness;

    private final Scheduler scheduler;
    private final ChannelWatches watches;
    private Attempt<T> attempt = call -> {};

    SocketCall(Scheduler scheduler, ChannelWatches watches, String method, SelectableChannel channel, Readiness side) {
        watches.checkFree(method, channel, side);
        this.scheduler = scheduler;
        this.watches = watches;
        this.method = method;
        this.channel = channel;
        this.side = side;
        scheduler.splitter().noteLocalPeer();
        whenDone((result, failure) -> watches.release(this));
    }

    Operation<T> start(Attempt<T> each) {
        attempt = each;
        attemptNow();
        return this;
    }

    /** Starts once {@code address} is resolved, with the first that its host has. */
    Operation<T> start(SocketAddress address, AddressedAttempt<T> each) {
        if (!(address instanceof InetSocketAddress named && named.isUnresolved())) {
            return start(call -> each.make(call, address));
        }
        // Not getAddrInfo, whose answers on a virtual loop are made up, while this socket is real.
        Operation<List<InetAddress>> lookUp = Resolver.of(scheduler).resolve(named.getHostString());
        watches.hold(this);
        whenDone((result, failure) -> lookUp.cancel(false));
        lookUp.whenDone((addresses, failure) -> {
            if (failure != null) {
                completeExceptionally(failure);
            } else {
                start(call -> each.make(call, new InetSocketAddress(addresses.get(0), named.getPort())));
            }
        });
        return this;
    }

    void attemptSoon() {
        if (wantsReadiness) {
            wantsReadiness = false;
            scheduler.soon(() -> scheduler.runWithFollowers(this::attemptNow));
        }
    }

    private void attemptNow() {
        scheduler.pacer().noteIo();
        try {
            if (!isDone()) {
                attempt.make(this);
            }
            if (!isDone()) {
                wantsReadiness = true;
                watches.hold(this);
            }
        } catch (IOException | RuntimeException failure) {
            completeExceptionally(failure);
        }
    }

    @Override
    public String subject() {
        return method + " on " + channel;
    }
}
