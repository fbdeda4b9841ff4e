package io.asyncio.netty.internal.host;

import io.asyncio.netty.internal.repair.NettyVersion;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The addresses in a PROXY protocol header, which are null if it names no IP connection, as for a proxy's health check.
 * Netty's codec is optional, so its types are touched only where it is present.
 */
public record ProxyHeader(
        @Nullable SocketAddress source, @Nullable SocketAddress destination) {
    private static final boolean HAS_CODEC = NettyVersion.find("io.netty.handler.codec.haproxy.HAProxyMessage") != null;

    /** The decoder removes itself after the header. */
    public static boolean isAwaitedBy(ChannelPipeline pipeline) {
        return HAS_CODEC && pipeline.get(HAProxyMessageDecoder.class) != null;
    }

    /** Null for any other message. */
    public static @Nullable ProxyHeader in(Object message) {
        if (!HAS_CODEC || !(message instanceof HAProxyMessage header)) {
            return null;
        }
        AddressFamily family = header.proxiedProtocol().addressFamily();
        if (family != AddressFamily.AF_IPv4 && family != AddressFamily.AF_IPv6) {
            return new ProxyHeader(null, null);
        }
        return new ProxyHeader(
                address(header.sourceAddress(), header.sourcePort()),
                address(header.destinationAddress(), header.destinationPort()));
    }

    private static SocketAddress address(String literal, int port) {
        InetAddress ip = NetUtil.createInetAddressFromIpAddressString(literal);
        return new InetSocketAddress(ip, port);
    }
}
