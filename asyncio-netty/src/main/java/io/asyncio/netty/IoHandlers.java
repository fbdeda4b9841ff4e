package io.asyncio.netty;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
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
            case IO_URING -> {
                // Netty renews a failed multishot accept even with reading off, so a server that is out of descriptors
                // would spin. This property, read as io_uring loads, is the only switch.
                System.getProperties().putIfAbsent("io.netty.iouring.acceptMultiShotEnabled", "false");
                yield IoUring.unavailabilityCause();
            }
        };
    }

    static IoHandlerFactory factory(IoBackend backend) {
        return switch (backend) {
            case NIO -> NioIoHandler.newFactory();
            case EPOLL -> EpollRepair.newFactory();
            case IO_URING -> IoUringIoHandler.newFactory();
        };
    }

    /** Whether {@code loop} takes handles of the named type. That holds for a wrapped handler too. */
    static boolean takes(EventLoop loop, String handleType) {
        Class<?> type = NettyVersion.find(handleType);
        return type != null && loop instanceof IoEventLoop io && io.isCompatible(type.asSubclass(IoHandle.class));
    }
}
