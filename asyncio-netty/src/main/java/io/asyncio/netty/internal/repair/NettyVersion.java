package io.asyncio.netty.internal.repair;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import org.jspecify.annotations.Nullable;

/**
 * Tells Netty 4.2 from 4.1. Types that only 4.2 has are named only in classes that 4.1 never reaches, because even a method that is never called can keep its class
 * from loading.
 */
public final class NettyVersion {
    public static final boolean HAS_IO_HANDLERS = find("io.netty.channel.IoHandler") != null;

    private NettyVersion() {}

    /** Whether {@code loop} takes handles of the named type. That holds for a wrapped handler too. Only on 4.2. */
    public static boolean takes(EventLoop loop, String handleType) {
        return Handles.takes(loop, handleType);
    }

    private static final class Handles {
        static boolean takes(EventLoop loop, String handleType) {
            Class<?> type = find(handleType);
            return type != null && loop instanceof IoEventLoop io && io.isCompatible(type.asSubclass(IoHandle.class));
        }
    }

    /** Finds one of Netty's classes, without initialising it. */
    public static @Nullable Class<?> find(String name) {
        try {
            return Class.forName(name, false, EventLoop.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
