package io.asyncio.internal.transport;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * What a transport needs to know of its origin.
 *
 * @param accepted whether the peer chose to connect, so that the output budget may pause its input
 * @param stallTimeout how long a stalled peer is waited for
 * @param whenLost runs after {@code connectionLost}
 * @param dialled the address that the caller named, if it named one: what TLS checks a certificate against
 */
public record TransportSettings(
        boolean accepted,
        Duration stallTimeout,
        Runnable whenLost,
        @Nullable SocketAddress dialled) {
    public static final TransportSettings CLIENT = of(ConnectOptions.DEFAULT);
    public static final TransportSettings ACCEPTED = of(ServerOptions.DEFAULT, () -> {});

    public TransportSettings(boolean accepted, Duration stallTimeout, Runnable whenLost) {
        this(accepted, stallTimeout, whenLost, null);
    }

    public static TransportSettings of(ConnectOptions options) {
        return new TransportSettings(false, options.stallTimeout(), () -> {});
    }

    public static TransportSettings of(ServerOptions options, Runnable whenLost) {
        return new TransportSettings(true, options.stallTimeout(), whenLost);
    }

    TransportSettings dialling(SocketAddress address) {
        return new TransportSettings(accepted, stallTimeout, whenLost, address);
    }

    SSLEngine newEngine(Tls tls) {
        return dialled instanceof InetSocketAddress inet
                ? tls.newEngine(inet.getHostString(), inet.getPort())
                : tls.newEngine();
    }
}
