package io.asyncio.netty;

import io.asyncio.netty.internal.loop.NettyDriver;
import io.asyncio.netty.internal.loop.OwnedNettyDriver;
import io.asyncio.netty.internal.repair.EpollRepair;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandler;
import org.jspecify.annotations.Nullable;

/** Netty 4.2's I/O handlers. */
final class IoHandlers {
    private IoHandlers() {}

    static @Nullable Throwable unavailabilityCause(IoBackend backend) {
        return switch (backend) {
            case NIO -> null;
            case EPOLL -> Epoll.unavailabilityCause();
            case IO_URING -> IoUring.unavailabilityCause();
        };
    }

    static NettyDriver newDriver(IoBackend backend) {
        return OwnedNettyDriver.create(factory(backend), backend != IoBackend.NIO);
    }

    private static IoHandlerFactory factory(IoBackend backend) {
        return switch (backend) {
            case NIO -> NioIoHandler.newFactory();
            case EPOLL -> EpollRepair.newFactory();
            case IO_URING -> IoUringIoHandler.newFactory();
        };
    }
}
