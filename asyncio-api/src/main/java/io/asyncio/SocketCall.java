package io.asyncio;

import io.asyncio.internal.runtime.Job;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The future of one {@code sock…} call: tried at once, and again each time its channel is ready.
 *
 * <p>Those who wait for it run straight after the attempt that completes it. No cancellation can come between the two,
 * so input leaves the kernel only for a task that is sure to take it.
 */
final class SocketCall<T extends @Nullable Object> extends Future<T> {
    /** One try, which does not block. It completes the call, or leaves it pending to wait for the channel. */
    interface Attempt<T extends @Nullable Object> {
        void make(Future<T> call) throws IOException;
    }

    /** An attempt that needs an address. */
    interface AddressedAttempt<T extends @Nullable Object> {
        void make(Future<T> call, SocketAddress resolved) throws IOException;
    }

    final String method;
    final SelectableChannel channel;
    final Readiness side;

    /** False while it waits for its turn on the loop, or for a look-up. */
    boolean wantsReadiness;

    private final ChannelWatches watches;
    private Attempt<T> attempt = call -> {};

    SocketCall(EventLoop loop, ChannelWatches watches, String method, SelectableChannel channel, Readiness side) {
        super(loop);
        watches.checkFree(method, channel, side);
        this.watches = watches;
        this.method = method;
        this.channel = channel;
        this.side = side;
    }

    Future<T> start(Attempt<T> each) {
        attempt = each;
        attemptNow();
        return this;
    }

    /** Starts once {@code address} is resolved, with the first that its host has. */
    Future<T> start(SocketAddress address, Executor resolver, AddressedAttempt<T> each) {
        if (!(address instanceof InetSocketAddress named && named.isUnresolved())) {
            return start(call -> each.make(call, address));
        }
        // Not getAddrInfo, whose answers on a virtual loop are made up, while this socket is real.
        Future<SocketAddress> lookUp = loop.runInExecutor(
                resolver, () -> new InetSocketAddress(InetAddress.getByName(named.getHostString()), named.getPort()));
        watches.hold(this);
        addDoneCallback(done -> lookUp.cancel());
        lookUp.addDoneCallback(done -> {
            Throwable failure = done.retrieveFailure();
            if (done.isCancelled()) {
                cancel();
            } else if (failure != null) {
                fail(failure);
                watches.release(this);
            } else {
                start(call -> each.make(call, done.value()));
            }
        });
        return this;
    }

    void attemptSoon() {
        if (wantsReadiness) {
            wantsReadiness = false;
            loop.scheduler().enqueue(Job.of(() -> loop.scheduler().runWithFollowers(this::attemptNow)));
        }
    }

    private void attemptNow() {
        try {
            if (!isDone()) {
                attempt.make(this);
            }
            if (!isDone()) {
                wantsReadiness = true;
                watches.hold(this);
                return;
            }
        } catch (IOException | RuntimeException failure) {
            fail(failure);
        }
        watches.release(this);
    }

    @Override
    public boolean cancel(@Nullable String message) {
        boolean cancelled = super.cancel(message);
        watches.release(this);
        return cancelled;
    }

    @Override
    String subject() {
        return method + " on " + channel;
    }
}
