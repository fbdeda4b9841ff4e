package io.asyncio.internal.transport;

import io.asyncio.net.ConnectOptions;
import io.asyncio.net.ServerOptions;
import java.time.Duration;

/**
 * What a transport needs to know of its origin.
 *
 * @param accepted whether the peer chose to connect, so that the output budget may pause its input
 * @param stallTimeout how long a stalled peer is waited for
 * @param whenLost runs after {@code connectionLost}
 */
public record TransportSettings(boolean accepted, Duration stallTimeout, Runnable whenLost) {
    public static final TransportSettings CLIENT = of(ConnectOptions.DEFAULT);
    public static final TransportSettings ACCEPTED = of(ServerOptions.DEFAULT, () -> {});

    public static TransportSettings of(ConnectOptions options) {
        return new TransportSettings(false, options.stallTimeout(), () -> {});
    }

    public static TransportSettings of(ServerOptions options, Runnable whenLost) {
        return new TransportSettings(true, options.stallTimeout(), whenLost);
    }
}
