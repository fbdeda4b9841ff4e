package io.asyncio.netty;

import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Tells Netty 4.2 from 4.1. Types that only 4.2 has are named in {@link IoHandlers}, {@link OwnedNettyDriver},
 * {@link EpollRepair} and {@link UringSockets} alone, because even a method that is never called can keep its class
 * from loading.
 */
final class NettyVersion {
    static final boolean HAS_IO_HANDLERS = find("io.netty.channel.IoHandler") != null;

    private NettyVersion() {}

    /** Finds one of Netty's classes, without initialising it. */
    static @Nullable Class<?> find(String name) {
        try {
            return Class.forName(name, false, EventLoop.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
