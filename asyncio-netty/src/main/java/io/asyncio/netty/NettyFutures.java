package io.asyncio.netty;

import io.asyncio.Future;
import io.asyncio.internal.runtime.Job;
import io.asyncio.internal.runtime.Scheduler;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.FutureListener;
import io.netty.util.concurrent.Promise;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Converts between Netty's futures and a loop's. In a task, {@code await(nettyFuture)} needs no conversion. */
public final class NettyFutures {
    private NettyFutures() {}

    /**
     * A future of the running loop that follows {@code future}, which may belong to any Netty loop. Cancelling either
     * cancels the other, except that a channel's {@code closeFuture} is left alone.
     */
    public static <T extends @Nullable Object> Future<T> wrap(io.netty.util.concurrent.Future<T> future) {
        return wrap(NettyLoop.running(), future);
    }

    static <T extends @Nullable Object> Future<T> wrap(NettyLoop loop, io.netty.util.concurrent.Future<T> source) {
        Scheduler scheduler = loop.io.scheduler();
        Future<T> future = loop.createFuture();
        if (source.isDone()) {
            copy(source, future);
            return future;
        }
        FutureListener<T> listener = done -> {
            if (scheduler.isHeldHere()) {
                copy(source, future);
            } else {
                scheduler.submit(Job.of(() -> copy(source, future)));
            }
        };
        source.addListener(listener);
        future.addDoneCallback(done -> {
            if (future.isCancelled() && !source.isDone()) {
                source.removeListener(listener);
                if (!(source instanceof ChannelFuture ofChannel
                        && ofChannel == ofChannel.channel().closeFuture())) {
                    source.cancel(false);
                }
            }
        });
        return future;
    }

    private static <T extends @Nullable Object> void copy(io.netty.util.concurrent.Future<T> done, Future<T> future) {
        if (done.isSuccess()) {
            future.trySetResult(done.getNow());
        } else if (done.isCancelled()) {
            future.cancel();
        } else {
            future.trySetException(done.cause());
        }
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
