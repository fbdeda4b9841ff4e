package io.asyncio.netty.internal.socket;

import static io.asyncio.internal.log.Failures.caused;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import java.net.SocketException;
import java.net.SocketOption;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sets the JDK's socket options on Netty's channels. */
final class SocketOptions {
    /** Where the JDK's name is not the system's, which the native back ends use. */
    private static final Map<String, String> NATIVE_NAMES =
            Map.of("TCP_KEEPINTERVAL", "TCP_KEEPINTVL", "TCP_KEEPCOUNT", "TCP_KEEPCNT");

    private SocketOptions() {}

    static void set(Channel channel, Map<SocketOption<?>, Object> options) throws SocketException {
        for (Map.Entry<SocketOption<?>, Object> each : options.entrySet()) {
            if (!set(channel, each.getKey(), each.getValue())) {
                throw new SocketException("the option " + each.getKey() + " cannot apply to a "
                        + channel.getClass().getSimpleName() + "; leave it out");
            }
        }
    }

    private static <T> boolean set(Channel channel, SocketOption<T> option, Object value) throws SocketException {
        ChannelOption<T> nettys = channel instanceof AbstractNioChannel
                ? NioChannelOption.of(option)
                : nativeOption(channel, NATIVE_NAMES.getOrDefault(option.name(), option.name()));
        try {
            return nettys != null
                    && channel.config().setOption(nettys, option.type().cast(value));
        } catch (RuntimeException refused) {
            throw caused(
                    new SocketException("the option " + option + " cannot be " + value + ": " + refused.getMessage()),
                    refused);
        }
    }

    private static <T> @Nullable ChannelOption<T> nativeOption(Channel channel, String name) {
        if (ChannelOption.exists(name)) {
            return ChannelOption.valueOf(name);
        }
        // Netty files a back end's own options under the name of their class, once that is initialised.
        String holder =
                channel.config().getClass().getName().replaceFirst("(Epoll|IoUring|KQueue)\\w+$", "$1ChannelOption");
        try {
            Class.forName(holder, true, Channel.class.getClassLoader());
        } catch (ClassNotFoundException none) {
            return null;
        }
        return ChannelOption.exists(holder + '#' + name) ? ChannelOption.valueOf(holder + '#' + name) : null;
    }
}
