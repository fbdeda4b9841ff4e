package io.asyncio.netty.internal.repair;

import io.asyncio.internal.backend.BlockPool;
import io.netty.channel.Channel;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import java.lang.reflect.Field;

/**
 * Netty's epoll handler, without a bug that it has from 4.2.13 to 4.2.21 (netty/netty#16689). When a socket's event mask becomes empty, as it does
 * after the peer's half close, the handler removes the socket and forgets that it did; the next write that has to wait
 * then fails, and the peer sees a clean end to a cut reply. So this never lets the mask be empty.
 */
public final class EpollRepair implements IoHandler {
    private final IoHandler epoll;

    private EpollRepair(IoHandler epoll) {
        this.epoll = epoll;
    }

    public static IoHandlerFactory newFactory() {
        // As on NIO. More would outgrow the pool and the CPU's cache.
        IoHandlerFactory factory =
                EpollIoHandler.newFactory(BlockPool.MOST_PER_POLL, DefaultSelectStrategyFactory.INSTANCE);
        return executor -> new EpollRepair(factory.newHandler(executor));
    }

    /**
     * For a host's loop, whose handler is not ours to wrap: wraps the registration of one channel. Netty offers no way
     * to it but its field. Returns false if that is out of reach, as on the module path.
     */
    static boolean repair(Channel channel) {
        try {
            Class<?> type = Class.forName("io.netty.channel.epoll.AbstractEpollChannel");
            Field registration = type.getDeclaredField("registration");
            Field mask = type.getDeclaredField("ops");
            if (!registration.trySetAccessible() || !mask.trySetAccessible()) {
                return false;
            }
            if (registration.get(channel) instanceof IoRegistration current
                    && mask.get(channel) instanceof EpollIoOps interest
                    && !(current instanceof FilteredRegistration)) {
                registration.set(channel, neverEmpty(interest.value() == 0 ? renew(channel, current) : current));
            }
        } catch (ReflectiveOperationException anotherNetty) {
            // Its insides differ from those of the versions that have the bug.
        }
        return true;
    }

    /** The socket may have been removed already, and only a new registration adds it again. */
    private static IoRegistration renew(Channel channel, IoRegistration old) {
        old.cancel();
        return ((IoEventLoop) channel.eventLoop())
                .register((IoHandle) channel.unsafe())
                .syncUninterruptibly()
                .getNow();
    }

    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        return neverEmpty(epoll.register(handle));
    }

    @Override
    public void initialize() {
        epoll.initialize();
    }

    @Override
    public int run(IoHandlerContext context) {
        return epoll.run(context);
    }

    @Override
    public void prepareToDestroy() {
        epoll.prepareToDestroy();
    }

    @Override
    public void destroy() {
        epoll.destroy();
    }

    @Override
    public void wakeup() {
        epoll.wakeup();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return epoll.isCompatible(handleType);
    }

    /** Edge-triggered interest in nothing: a hang-up is then reported once, and the loop does not spin on it. */
    private static IoRegistration neverEmpty(IoRegistration registration) {
        return new FilteredRegistration(
                registration,
                (target, ops) ->
                        target.submit(ops instanceof EpollIoOps mask && mask.value() == 0 ? EpollIoOps.EPOLLET : ops));
    }
}
