package io.asyncio.netty.internal.host;

import io.asyncio.internal.backend.Message;
import io.asyncio.netty.internal.wire.WireKit;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandler;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One protocol's stay in a host's pipeline. It leaves the channel as it found it. */
public interface Guest {
    /** The handler has been added, and the channel may be about to read for the first time. */
    default void announce(Supplier<WireKit> kit, Channel channel) {}

    /** Takes over the channel, calls {@code connectionMade}, and returns the handler that is to get its events. */
    ChannelInboundHandler arrive(WireKit kit, ChannelHandlerContext ctx, @Nullable ProxyHeader header) throws Exception;

    /** The handler was removed from an open channel, perhaps before the arrival: gives it back, with unconsumed input. */
    void leave(ChannelHandlerContext ctx);

    /** Gives the next handler the input that a leaving protocol has not read: messages, and failures in their places. */
    static void passOn(List<Object> unread, ChannelHandlerContext ctx) {
        for (Object message : unread) {
            if (message instanceof Message.Failure failure) {
                ctx.fireExceptionCaught(failure.cause());
            } else {
                ctx.fireChannelRead(message);
            }
        }
        if (!unread.isEmpty()) {
            ctx.fireChannelReadComplete();
        }
    }
}
