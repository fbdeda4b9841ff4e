package io.asyncio.netty.internal.repair;

import io.netty.channel.Channel;
import io.netty.channel.socket.DuplexChannel;

/** Questions that Netty's {@link Channel} has no method for. */
public final class ChannelFacts {
    private ChannelFacts() {}

    /** Goes by name, since a host's Netty may not have the io_uring classes. */
    public static boolean isUring(Channel channel) {
        return channel.getClass().getName().startsWith("io.netty.channel.uring.");
    }

    /** False for a channel that cannot half-close. */
    public static boolean isInputShutdown(Channel channel) {
        return channel instanceof DuplexChannel socket && socket.isInputShutdown();
    }
}
