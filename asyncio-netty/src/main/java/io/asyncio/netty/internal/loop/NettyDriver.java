package io.asyncio.netty.internal.loop;

import io.asyncio.internal.scheduler.Driver;
import io.asyncio.internal.scheduler.Foreign;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.FutureListener;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A driver whose thread is that of a Netty loop. */
public interface NettyDriver extends Driver {
    io.netty.channel.EventLoop netty();

    /** {@code channel} has been told to end. A driver that owns its Netty loop keeps that running until it has. */
    default void expectClose(Channel channel) {}

    @Override
    default <T extends @Nullable Object> @Nullable Foreign<T> adapt(java.util.concurrent.Future<T> future) {
        if (!(future instanceof Future<T> source)) {
            return null;
        }
        return new Foreign<>() {
            private FutureListener<T> added = done -> {};

            @Override
            public void listen(BiConsumer<T, @Nullable Throwable> listener) {
                if (source.isDone()) {
                    listener.accept(source.getNow(), source.cause());
                } else {
                    added = done -> listener.accept(done.getNow(), done.cause());
                    source.addListener(added);
                }
            }

            @Override
            public boolean stopListening() {
                source.removeListener(added);
                return true;
            }

            // A channel's closeFuture is everyone's, and is left alone.
            @Override
            @SuppressWarnings("ReferenceEquality")
            public void cancel() {
                if (!(source instanceof ChannelFuture ofChannel
                        && ofChannel == ofChannel.channel().closeFuture())) {
                    source.cancel(false);
                }
            }
        };
    }
}
