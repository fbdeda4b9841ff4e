package io.asyncio.netty.internal.loop;

import io.asyncio.internal.scheduler.Driver;
import io.asyncio.internal.scheduler.Operation;
import io.asyncio.internal.scheduler.Scheduler;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.FutureListener;
import org.jspecify.annotations.Nullable;

/** A driver whose thread is that of a Netty loop. */
public interface NettyDriver extends Driver {
    io.netty.channel.EventLoop netty();

    /** Cancelling either cancels the other, except that a channel's {@code closeFuture} is left alone. */
    @Override
    default <T extends @Nullable Object> @Nullable Operation<T> follow(
            Scheduler scheduler, java.util.concurrent.Future<T> foreign) {
        if (!(foreign instanceof io.netty.util.concurrent.Future<T> source)) {
            return null;
        }
        Operation<T> follower = new Operation<>();
        if (source.isDone()) {
            copy(source, follower);
            return follower;
        }
        FutureListener<T> listener = done -> copy(source, follower);
        source.addListener(listener);
        follower.whenComplete((result, failure) -> {
            if (!source.isDone()) {
                scheduler.soon(() -> {
                    source.removeListener(listener);
                    if (!(source instanceof ChannelFuture ofChannel
                            && ofChannel == ofChannel.channel().closeFuture())) {
                        source.cancel(false);
                    }
                });
            }
        });
        return follower;
    }

    private static <T extends @Nullable Object> void copy(
            io.netty.util.concurrent.Future<T> done, Operation<T> follower) {
        if (done.isSuccess()) {
            follower.complete(done.getNow());
        } else if (done.isCancelled()) {
            follower.giveUp(null);
        } else {
            follower.completeExceptionally(done.cause());
        }
    }
}
