package io.asyncio.internal.transport;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import io.asyncio.net.Tls;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * What a transport needs to know of its origin.
 *
 * @param origin who wanted the connection
 * @param stallTimeout how long a stalled peer is waited for
 * @param whenLost runs when it is over, after any {@code connectionLost}
 * @param dialled the address that the caller named, if it named one: what TLS checks a certificate against
 */
public record TransportSettings(
        Origin origin,
        Duration stallTimeout,
        Runnable whenLost,
        @Nullable SocketAddress dialled) {
    /** Who wanted a connection. */
    public enum Origin {
        /** This program. */
        DIALLED,
        /** The peer, so the budget may stop reading its requests while it takes no replies. */
        ACCEPTED,
        /** This program, and the other end is its own choice too, so the budget never drops its bytes. */
        PIPE
    }

    public static final TransportSettings CLIENT = of(ConnectOptions.DEFAULT, null);
    public static final TransportSettings ACCEPTED = of(ServerOptions.DEFAULT, () -> {});

    /** A pipe's reader may be busy, or wait for a person, for any time. */
    public static final TransportSettings PIPE =
            new TransportSettings(Origin.PIPE, ChronoUnit.CENTURIES.getDuration(), () -> {}, null);

    public static TransportSettings of(ConnectOptions options, @Nullable SocketAddress dialled) {
        return new TransportSettings(Origin.DIALLED, options.stallTimeout(), () -> {}, dialled);
    }

    public static TransportSettings of(ServerOptions options, Runnable whenLost) {
        return new TransportSettings(Origin.ACCEPTED, options.stallTimeout(), whenLost, null);
    }

    public TransportSettings withWhenLost(Runnable action) {
        return new TransportSettings(origin, stallTimeout, action, dialled);
    }

    public SSLEngine newEngine(Tls tls) {
        return dialled instanceof InetSocketAddress inet
                ? tls.newEngine(inet.getHostString(), inet.getPort())
                : tls.newEngine();
    }
}
