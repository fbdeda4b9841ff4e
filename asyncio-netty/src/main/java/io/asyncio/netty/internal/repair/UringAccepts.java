package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.uring.IoUring;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/**
 * Netty renews a failed multishot accept even with reading off, so a server that is out of descriptors would spin. Its
 * only switch is for the whole JVM. This drops that one renewal; turning reading on again accepts as ever.
 */
public final class UringAccepts extends ChannelInboundHandlerAdapter {
    private final Channel listener;
    private boolean renewalComes;

    private UringAccepts(Channel listener) {
        this.listener = listener;
    }

    /** What {@code listener}, which has no handler yet, must be registered with in place of {@code loop}. */
    public static EventLoop guard(Channel listener, EventLoop loop) {
        UringAccepts accepts = new UringAccepts(listener);
        listener.pipeline().addLast(accepts);
        InvocationHandler calls = (proxy, method, arguments) -> {
            if (method.getReturnType() == Future.class
                    && arguments != null
                    && arguments[0] instanceof IoHandle handle) {
                IoRegistration registration =
                        ((IoEventLoop) loop).register(handle).sync().getNow();
                return loop.newSucceededFuture(new FilteredRegistration(registration, accepts::filter));
            }
            try {
                return method.invoke(loop, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        };
        return (EventLoop)
                Proxy.newProxyInstance(IoEventLoop.class.getClassLoader(), new Class<?>[] {IoEventLoop.class}, calls);
    }

    /** The renewal is what Netty submits as soon as this returns. */
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        ctx.fireExceptionCaught(cause);
        renewalComes = cause instanceof IOException
                && IoUring.isAcceptMultishotEnabled()
                && ctx.channel().isActive()
                && !ctx.channel().config().isAutoRead();
        // In case it does not come.
        ctx.executor().execute(() -> renewalComes = false);
    }

    private long filter(IoRegistration registration, IoOps ops) {
        boolean drop = renewalComes;
        renewalComes = false;
        UringBlocking.unblockAccept(listener, ops);
        return drop ? 0 : registration.submit(ops);
    }
}
