package io.asyncio.netty;

import io.asyncio.Asyncio;
import io.asyncio.Future;
import io.netty.util.concurrent.Promise;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Converts between Netty's futures and a loop's. In a task, {@code await(nettyFuture)} needs no conversion. */
public final class NettyFutures {
    private NettyFutures() {}

    /**
     * A future of the running loop that follows {@code future}, which may belong to any Netty loop. Cancelling it
     * cancels {@code future}, unless that is a channel's {@code closeFuture}. If anyone else cancels {@code future}, it
     * fails with a {@code CancellationException}.
     */
    public static <T extends @Nullable Object> Future<T> wrap(io.netty.util.concurrent.Future<T> future) {
        NettyLoop.running(); // For its message if there is none.
        return Asyncio.wrapFuture(future);
    }

    /**
     * A Netty future that follows {@code future}, and notifies its listeners on the same loop. Cancelling either cancels
     * the other. Thread-safe.
     */
    public static <T extends @Nullable Object> io.netty.util.concurrent.Future<T> toNetty(Future<T> future) {
        if (!(future.loop() instanceof NettyLoop loop)) {
            throw new IllegalArgumentException(future + " belongs to " + future.loop() + ", which is not a NettyLoop");
        }
        Promise<T> promise = loop.netty().newPromise();
        CompletableFuture<T> view = future.toCompletableFuture();
        view.whenComplete((result, failure) -> {
            if (view.isCancelled()) {
                promise.cancel(false);
            } else if (failure != null) {
                promise.tryFailure(failure);
            } else {
                promise.trySuccess(result);
            }
        });
        promise.addListener(done -> view.cancel(false));
        return promise;
    }
}
